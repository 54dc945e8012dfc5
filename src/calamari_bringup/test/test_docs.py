from calamari_bringup.reference import reference_page
from calamari_core.errors import Code


def test_the_parameter_page_is_current(config):
    assert (config.parent / "docs/parameters.md").read_text(encoding="utf-8") == reference_page()


def test_every_code_is_documented(config):
    page = (config.parent / "docs/ros-interface.md").read_text(encoding="utf-8")
    assert [code for code in Code if f"`{code}`" not in page] == []
