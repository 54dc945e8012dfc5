import pytest

from calamari_core.errors import CalamariError, Code
from calamari_core.reorientation import Request, read_request, telling_words


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("Stand it up!", Request("it")),
        ("please stand up the red mug", Request("the red mug")),
        ("set the bottle upright", Request("the bottle")),
        ("stack the red one on top of the blue one", Request("the red one", "the blue one")),
        ("stand the can up on the box", Request("the can", "the box")),
        ("build a tower", Request(tower=True)),
        ("stack all the blocks", Request(tower=True)),
    ],
)
def test_sentences_are_read(text, request_):
    assert read_request(text) == request_


@pytest.mark.parametrize(
    "text",
    [
        "don't stand it up",
        "stand everything but the glass up",
        "put the mug on its side",
        "stand the cup up and fill it",
        "wipe the dots up",
        "put the toys up",
        "stack the cups",
        "put the mug on the table",
        "stop",
    ],
)
def test_anything_else_is_declined(text):
    with pytest.raises(CalamariError) as raised:
        read_request(text)
    assert raised.value.code is Code.UNSUPPORTED_INSTRUCTION


def test_only_telling_words_describe_a_thing():
    assert telling_words("The dark BLUE one") == ["dark", "blue"]
    assert telling_words("it") == telling_words(" ") == []
    with pytest.raises(CalamariError, match="not understood"):
        telling_words("not the red one")
