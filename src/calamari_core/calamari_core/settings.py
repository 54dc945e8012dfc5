"""Settings, declared once with unit, bounds and default, and read from YAML files."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from calamari_core.errors import bad_input

MAX_YAML_BYTES = 100_000


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _is_no_truth_value(cls, value: Any, info: ValidationInfo) -> Any:
        """Otherwise `true` would pass for the number 1."""
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError("it should be a number or a name")
        return value


S = TypeVar("S", bound=BaseModel)
Number = TypeVar("Number", int, float)


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("the lower end must come first")
    return ends


Range = Annotated[tuple[Number, Number], AfterValidator(_ordered)]
Share = Annotated[float, Field(ge=0, le=1)]
Color = tuple[Share, Share, Share]
Metres = Annotated[float, Field(ge=-3, le=3)]
Position = tuple[Metres, Metres, Metres]


def setting(default: Any, unit: str, description: str, **bounds: Any) -> Any:
    """Declare a setting. `...` as the default makes it required."""
    return Field(default, description=description, json_schema_extra={"unit": unit}, **bounds)


def unit_of(field: FieldInfo) -> str:
    extra = field.json_schema_extra
    return str(extra["unit"]) if isinstance(extra, dict) else ""


def _section(field: FieldInfo) -> type[BaseModel] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    return next((k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None)


def flatten(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo]]:
    """Every leaf setting of a model, under its dotted name."""
    for name, field in model.model_fields.items():
        if section := _section(field):
            yield from ((f"{name}.{inner}", leaf) for inner, leaf in flatten(section))
        else:
            yield name, field


def nest(values: dict[str, Any]) -> dict[str, Any]:
    """Values under dotted names, as nested dictionaries."""
    nested: dict[str, Any] = {}
    for name, value in values.items():
        *sections, key = name.split(".")
        section = nested
        for part in sections:
            section = section.setdefault(part, {})
        section[key] = value
    return nested


def dotted(values: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `nest`."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": leaf for inner, leaf in dotted(value).items()}
        else:
            flat[key] = value
    return flat


def require_file(path: Path, what: str, max_bytes: int) -> None:
    if not path.is_file():
        raise bad_input(f"The {what} {path} does not exist or is not a file. Check the path.")
    if path.stat().st_size > max_bytes:
        raise bad_input(
            f"The {what} {path} is over the limit of {max_bytes / 1e6:g} MB. Use a smaller one."
        )


def load_yaml(model: type[S], path: Path, what: str) -> S:
    require_file(path, what, MAX_YAML_BYTES)
    try:
        values = YAML(typ="safe", pure=True).load(path)
    except (YAMLError, OSError, ValueError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", None)
        where = "" if line is None else f" at line {line + 1}"
        cause = getattr(error, "problem", None) or " ".join(str(error).split())
        raise bad_input(
            f"The {what} {path} is not valid YAML{where}: {cause}. Correct it and save it as UTF-8."
        ) from None
    if not isinstance(values, dict):
        raise bad_input(f"The {what} {path} holds no settings. Write `key: value` lines in it.")
    return validate(model, values, f"the {what} {path}")


def validate(model: type[S], values: dict[str, Any], source: str) -> S:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fields = dict(flatten(model))
        problems = dict.fromkeys(_explain(problem, fields) for problem in error.errors()[:5])
        raise bad_input(f"Correct {source}: {'; '.join(problems)}.") from None


def _explain(problem: ErrorDetails, fields: dict[str, FieldInfo]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    kind, value = problem["type"], problem["input"]
    text = problem["msg"].removeprefix("Value error, ")
    if kind == "invalid_key":  # In `{length: 0,15}`, the 15 is read as a key.
        return f"`{key or value}` holds a stray number (write decimals with a point, not a comma)"
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(key, [*fields, *(k.split(".")[0] for k in fields)], n=1)
        hint = f"did you mean `{near[0]}`?" if near else f"known keys: {', '.join(fields)}"
        return f"`{key}` is not a known key ({hint})"
    if kind == "missing":
        return f"`{key}` {'has too few values' if isinstance(value, list) else 'is missing'}"
    if not key:
        return text
    hint = ""
    if kind == "too_long" or (kind == "float_parsing" and "," in value):
        hint = " (write decimals with a point, not a comma)"
    elif key in fields and (unit := unit_of(fields[key])):
        hint = f" (the unit is {unit})"
    return f"`{key}` is {value!r:.60}, but {text[0].lower()}{text[1:]}{hint}"
