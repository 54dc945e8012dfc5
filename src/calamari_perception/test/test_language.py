import pytest

from calamari_core.errors import CalamariError, Code
from calamari_core.task import load_task
from calamari_perception.language.grammar import DECLINE, SKILLS, Grammar, Tag
from calamari_perception.language.reader import Intent, Reader


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("erase the marks", ("wipe", (), "")),
        ("Could the red ink be cleaned off?", ("wipe", ("red",), "")),
        ("wipe the white table", ("wipe", (), "")),
        ("wipe the green marks but not the blue ones", ("wipe", ("green",), "")),
        ("Press the BLUE button!", ("push", ("blue",), "button")),
        ("tap the mug", ("push", (), "mug")),
        ("sweep dirt to dustpan", ("sweep", (), "")),
    ],
)
def test_an_instruction_gives_its_skill_and_target(reader, text, intent):
    assert reader.read(text) == Intent(*intent)


@pytest.mark.parametrize(
    "text",
    [
        "make coffee",
        "don't wipe the table",
        "never press the red button",
        "stop",
        "Don\N{RIGHT SINGLE QUOTATION MARK}t press the red button",
        "wipe the marks but leave the blue ones",
        "你好",
    ],
)
def test_other_requests_and_refusals_are_declined(reader, text):
    with pytest.raises(CalamariError) as raised:
        reader.read(text)
    assert raised.value.code is Code.UNSUPPORTED_INSTRUCTION


def test_each_shipped_tasks_instructions_select_it(reader, config):
    for task in (load_task(config / f"tasks/{name}.yaml") for name in ("wipe", "sweep", "push")):
        skills = {reader.read(text.format(color="red")).skill for text in task.instructions}
        assert skills == {task.skill}


def test_the_grammar_covers_every_class_and_never_tags_a_thing_to_wipe():
    grammar = Grammar(0)
    examples = [grammar.example() for _ in range(2000)]
    assert {example.label for example in examples} == set(range(DECLINE + 1))
    assert not any(Tag.THING in e.tags for e in examples if e.label == SKILLS.index("wipe"))
