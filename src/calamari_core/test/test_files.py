import codecs

import numpy as np
import pytest
import trimesh

from calamari_core.errors import CalamariError, Code
from calamari_core.task import Task, instruction_words, load_task, task_for
from calamari_core.taught import Lesson
from calamari_core.tool import load_tool

TOOL = """kind: wiper
head: {length: 0.15, width: 0.07, height: 0.03}
grasp_offset: [0, 0, 0.028]
mass: 0.03
center_of_mass: [0, 0, 0.015]
"""
HEAD = TOOL.splitlines()[1]


def load(folder, content):
    path = folder / "mon éponge.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_tool(path)


@pytest.mark.parametrize(
    ("name", "size"),
    [("sponge", (7, 15, 3)), ("small_sponge", (4, 12, 3)), ("handled_brush", (7, 15, 6))],
)
def test_the_shipped_tools_have_the_papers_sizes(config, name, size):
    tool = load_tool(config / "tools" / f"{name}.yaml")
    measured = (tool.face.width, tool.face.length, tool.parts[0][:, 2].max())
    assert np.multiply(measured, 100) == pytest.approx(size, abs=1e-4)


@pytest.mark.parametrize(
    "content",
    [
        TOOL.replace("\n", "\r\n"),
        codecs.BOM_UTF8 + TOOL.encode(),
        TOOL.encode("utf-16"),
        TOOL.replace("mass: 0.03", "mass: 3e-2"),
        TOOL.replace("mass: 0.03", 'mass: "0.03"'),
    ],
)
def test_a_tool_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert load(tmp_path, content).spec == load(tmp_path, TOOL).spec


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TOOL.replace("mass: 0.03", "mas: 0.03"), "did you mean `mass`"),
        (TOOL.replace("mass: 0.03", "mass: 0,03"), "not a comma"),
        (TOOL.replace("0.028]", "0,028]"), "not a comma"),
        (TOOL.replace("length: 0.15", "length: 0,15"), "not a comma"),
        (TOOL.replace("0.15", "150"), "the unit is m"),
        (TOOL.replace("mass: 0.03", "mass: .nan"), "finite"),
        (TOOL.replace("mass: 0.03", "mass: true"), "number"),
        (TOOL.replace("0.028", "0.005"), "fingertips"),
        (TOOL.replace("0.028", "0.28"), "outside the tool"),
        (TOOL.replace(HEAD, ""), "either `head`"),
        (TOOL.replace(HEAD, "mesh: gone.stl"), "does not exist"),
        (TOOL + "mass: 0.5\n", "duplicate key"),
        (TOOL + "format: 2\n", "`format`"),
        (TOOL + "color: [1,\n", "line"),
        (b"\xff\x00\xfe", "not valid YAML"),
        ("", "holds no settings"),
        pytest.param("#" * 200_000, "over the limit", id="oversized"),
    ],
)
def test_a_broken_tool_file_is_answered_with_its_cause(tmp_path, content, cause):
    with pytest.raises(CalamariError, match=cause) as raised:
        load(tmp_path, content)
    assert raised.value.code is Code.BAD_INPUT


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply", "glb"])
def test_a_mesh_gives_the_same_face_as_its_dimensions(tmp_path, suffix):
    trimesh.creation.box((70, 150, 30)).apply_translation((200, 0, -40)).export(
        tmp_path / f"a.{suffix}"
    )
    with pytest.raises(CalamariError, match="mesh_scale"):
        load(tmp_path, TOOL.replace(HEAD, f"mesh: a.{suffix}"))
    face = load(tmp_path, TOOL.replace(HEAD, f"mesh: a.{suffix}\nmesh_scale: 1e-3")).face
    assert (face.length, face.width) == pytest.approx((0.15, 0.07))
    np.testing.assert_allclose(np.abs(face.corners), [(0.035, 0.075, 0)] * 4, atol=1e-6)


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply", "glb"])
def test_a_mesh_of_two_parts_with_holes_gives_the_face_of_the_whole(tmp_path, suffix):
    half = trimesh.creation.box((0.075, 0.07, 0.03))
    half.update_faces(half.face_normals[:, 2] < 0.5)
    parts = [half.copy().apply_translation((x, 0, 0)) for x in (0, 0.075)]
    trimesh.Scene(parts).export(tmp_path / f"a b.{suffix}")
    face = load(tmp_path, TOOL.replace(HEAD, f"mesh: a b.{suffix}")).face
    assert (face.length, face.width) == pytest.approx((0.15, 0.07))


def test_a_fine_mesh_keeps_its_shape_within_a_millimetre_on_few_vertices(tmp_path):
    radii = np.array([0.075, 0.035, 0.015])
    trimesh.creation.icosphere(5).apply_scale(radii).export(tmp_path / "a.ply")
    (head,) = load(tmp_path, TOOL.replace(HEAD, "mesh: a.ply")).parts
    directions = trimesh.unitize(np.random.default_rng(0).normal(size=(500, 3)))
    reach = ((head - (0, 0, radii[2])) @ directions.T).max(axis=0)
    np.testing.assert_allclose(reach, np.linalg.norm(directions * radii, axis=1), atol=0.001)
    assert len(head) < 1000


def test_a_round_tool_does_not_cover_its_corners(tmp_path):
    trimesh.creation.cylinder(0.04, 0.03).export(tmp_path / "a.stl")
    tool = load(tmp_path, TOOL.replace(HEAD, "mesh: a.stl"))
    assert tool.covers(np.array([(0.038, 0), (0.035, 0.035)])).tolist() == [True, False]


def test_a_task_refuses_a_tool_of_another_kind(config, tmp_path):
    with pytest.raises(CalamariError) as raised:
        load_task(config / "tasks" / "wipe.yaml").require_tool(
            load(tmp_path, TOOL.replace("wiper", "saw"))
        )
    assert raised.value.code is Code.WRONG_TOOL


def test_each_taught_instruction_gets_its_own_task(sponge):
    paint, glue = (
        Task(skill="cover", tool_kind="wiper", force=force, goal_limit=9, instructions=[text])
        for text, force in (("paint the part", 5), ("glue the part", 3))
    )
    assert task_for("cover", "Glue a part, please", [paint, glue], sponge) is glue
    with pytest.raises(CalamariError, match="no task file"):
        task_for("cover", "glue the part", [paint], sponge)


def test_a_lesson_refuses_another_face(sponge):
    Lesson(name="a", instructions=(), face=(0.151, 0.07)).require_tool(sponge)
    with pytest.raises(CalamariError, match="taught with a face"):
        Lesson(name="a", instructions=(), face=(0.15, 0.06)).require_tool(sponge)


def test_instructions_ignore_case_and_punctuation():
    assert instruction_words("  Wipe the DOTS, up!\n") == ["wipe", "the", "dots", "up"]


@pytest.mark.parametrize("text", ["", " \t", "?!", "a " * 33, "a" * 301])
def test_empty_and_oversized_instructions_are_refused(text):
    with pytest.raises(CalamariError, match=r"empty|limit"):
        instruction_words(text)
