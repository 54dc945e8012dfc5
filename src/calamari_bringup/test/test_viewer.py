"""The viewer in Chromium, and the Python client, on one running stack."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from types import SimpleNamespace

import numpy as np
import pytest
import viser
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from calamari_core.errors import CalamariError, Code
from calamari_core.poses import planar_pose
from calamari_episodes.bag import find_episodes
from calamari_ros.network import private_domain
from calamari_sim.scene import draw_scene
from calamari_sim.scene_file import load_scene_file
from calamari_tasks.ros.commander import Commander

PATIENCE = 240_000  # ms
HOSTILE = "do not **wipe** <img src=x onerror=alert(1)> {alert(2)}"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextlib.contextmanager
def serving(*arguments, until, **variables):
    command = [sys.executable, "-m", "calamari_bringup", *map(str, arguments), "--port", "18080"]
    with subprocess.Popen(
        command, env=os.environ | variables, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            log = ""
            while until not in log:
                log += (line := process.stderr.readline())
                assert line, log
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield re.search(r"Open (\S+)", log)[1]
        finally:
            process.terminate()
            process.wait()


@pytest.fixture(scope="module")
def stack(tmp_path_factory, config):
    folder, examples = tmp_path_factory.mktemp("recordings"), config.parent / "examples"
    options = ("--view", "--record", folder, "--params-file", examples / "own_cost.yaml")
    variables = {"PYTHONPATH": f"{examples}:{os.environ['PYTHONPATH']}"}
    with private_domain() as domain, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        with serving("up", "wipe", "--seed", 500_003, *options, until="Ready", **variables) as url:
            yield SimpleNamespace(url=url, recordings=folder, examples=examples)


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("it needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1000, "height": 640}, device_scale_factor=0.5)
        page.set_default_timeout(PATIENCE)
        page.on("dialog", lambda dialog: pytest.fail("A script ran."))
        yield page
        browser.close()


def box(page, label):
    return page.locator(
        f"xpath=//label[.='{label}']/following::*[self::input or self::textarea][1]"
    )


def press(page, name):
    # A real click first waits for still frames, which take seconds without a GPU.
    page.get_by_role("button", name=name, disabled=False).dispatch_event("click")


def shown_share(page, path):
    """Of the 3D view, that is not background."""
    page.screenshot(path=path)
    return (np.array(Image.open(path).convert("L"))[:, :275] < 240).mean()


def test_only_its_own_page_may_connect(stack):
    address = stack.url.replace("http", "ws")
    with connect(
        address, origin=stack.url, subprotocols=[f"viser-v{viser.__version__}"], max_size=None
    ) as socket:
        assert socket.recv(30)
    for origin in ("http://example.invalid", "http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin=origin)
    for path, host in (
        ("/?websocket=ws://x", "127.0.0.1"),
        ("/../x", "127.0.0.1"),
        ("/", "x.invalid"),
    ):
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(urllib.request.Request(stack.url + path, headers={"Host": host}))


def test_the_page_sends_an_instruction_shows_it_as_text_and_stops_the_arm(stack, page, tmp_path):
    page.goto(stack.url)
    status = box(page, "Status")
    box(page, "Instruction").fill(HOSTILE)
    press(page, "Send")
    expect(status).to_have_value(re.compile(re.escape(HOSTILE)), timeout=PATIENCE)
    box(page, "Instruction").fill("wipe the dots up")
    press(page, "Stop")  # First, since a page without a GPU can lag by a whole wipe.
    press(page, "Send")
    expect(status).to_have_value(re.compile("^stopped"), timeout=PATIENCE)
    assert shown_share(page, tmp_path / "live.png") > 0.15


def test_the_client_starts_follows_and_cancels_a_goal(stack):
    with Commander() as robot:
        robot.recover()
        robot.execute("wipe the dots up")
        while not (robot.is_done() or (robot.feedback and robot.feedback.goals)):
            pass
        robot.cancel()
        with pytest.raises(CalamariError) as raised:
            robot.result()
    assert raised.value.code is Code.CANCELLED


def test_a_new_client_can_use_the_arm_at_once(stack):
    with Commander() as robot:
        pose = robot.arm.state().base_from_target
    with Commander() as robot:
        robot.arm.follow_path([planar_pose(0, 0, 0.03) @ pose])
        rise = robot.arm.state().base_from_target[2, 3] - pose[2, 3]
    assert rise == pytest.approx(0.03, abs=0.002)


def test_the_example_with_its_own_goal_draws_its_stroke(stack, config, sponge):
    height = draw_scene(load_scene_file(config / "scenes/wipe.yaml"), 500_003, sponge).table_height
    command = [sys.executable, stack.examples / "own_goal.py", str(height)]
    printed = subprocess.check_output(command, text=True, timeout=300)
    assert float(printed.split()[2]) == pytest.approx(0.05, abs=0.008)


def test_a_recording_that_was_cut_is_replayed_and_seen_anew(stack, page, tmp_path):
    whole = max(find_episodes(stack.recordings), key=lambda path: path.stat().st_size).read_bytes()
    (cut := tmp_path / "cut.mcap").write_bytes(whole[: -len(whole) // 10])
    with serving("replay", cut, until="Open") as url:
        page.goto(url)
        expect(box(page, "Status")).to_have_value("wipe the dots up: cut short", timeout=PATIENCE)
        press(page, "Run perception")
        expect(box(page, "Status")).to_have_value("The new goal is green.", timeout=PATIENCE)
        assert shown_share(page, tmp_path / "replay.png") > 0.15
        page.get_by_role("slider").press("ArrowRight")
        expect(box(page, "Status")).to_have_value("wipe the dots up: cut short", timeout=PATIENCE)
