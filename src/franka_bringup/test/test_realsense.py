"""The direct camera driver, against librealsense's own software device."""

import time

import numpy as np
import pyrealsense2 as rs
import pytest

from calamari_core.cell_file import CameraSetup
from calamari_core.errors import CalamariError
from calamari_franka.realsense import RealSense, find_device

SETUP = CameraSetup(driver="pyrealsense2", width=640, height=480)
BASELINE = 0.03  # m from the depth camera to the colour one


class SoftCamera:
    def __init__(self):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, "0123")
        self.depth = self.add(rs.stream.depth, rs.format.z16, 848, 2, focal=420)
        self.color = self.add(rs.stream.color, rs.format.rgb8, 640, 3, focal=600)
        self.depth[0].add_read_only_option(rs.option.depth_units, 0.0005)
        offset = rs.extrinsics()
        offset.rotation, offset.translation = np.eye(3).ravel().tolist(), [BASELINE, 0, 0]
        self.depth[1].register_extrinsics_to(self.color[1], offset)
        self.device.create_matcher(rs.matchers.default)

    def add(self, kind, form, width, size, focal):
        sensor, stream, lens = self.device.add_sensor(kind.name), rs.video_stream(), rs.intrinsics()
        lens.width, lens.height, lens.ppx, lens.ppy = width, 480, width / 2, 240
        lens.fx, lens.fy, lens.model = focal, focal, rs.distortion.none
        stream.type, stream.fmt, stream.uid, stream.bpp = kind, form, size, size
        stream.width, stream.height, stream.fps, stream.intrinsics = width, 480, 15, lens
        return sensor, sensor.add_video_stream(stream).as_video_stream_profile()

    def shoot(self, number, depth, color):
        for (sensor, profile), pixels in ((self.depth, depth), (self.color, color)):
            frame = rs.software_video_frame()
            frame.bpp, frame.stride = pixels[0, 0].nbytes, pixels[0].nbytes
            frame.pixels, frame.profile, frame.depth_units = pixels, profile, 0.0005
            frame.timestamp, frame.frame_number = number * 1000 / 15, number
            frame.domain = rs.timestamp_domain.hardware_clock
            sensor.on_video_frame(frame)


def test_depth_comes_in_metres_and_aligned_to_colour():
    soft = SoftCamera()
    camera = RealSense(find_device([soft.device], "0123"), SETUP)
    depth, color = np.full((480, 848), 2000, np.uint16), np.zeros((480, 640, 3), np.uint8)
    depth[230:250, 414:434], color[..., 0] = 1000, 200  # A box on the depth camera's axis
    frame = None
    for number in range(1, 50):
        soft.shoot(number, depth, color)
        time.sleep(0.02)
        if frame := camera.newest():
            break
    camera.close()
    assert frame.color[0, 0].tolist() == [200, 0, 0]
    assert frame.depth[100, 100] == pytest.approx(1)
    columns = np.flatnonzero(np.isclose(frame.depth[240], 0.5))
    assert columns.mean() == pytest.approx(320 + 600 * BASELINE / 0.5, abs=2)
    np.testing.assert_allclose(frame.camera.matrix, [[600, 0, 320], [0, 600, 240], [0, 0, 1]])


def test_a_missing_camera_or_mode_is_named():
    soft = SoftCamera()
    with pytest.raises(CalamariError, match="on USB: 0123"):
        find_device([soft.device], "9")
    with pytest.raises(CalamariError, match="no color at 1280x720"):
        RealSense(find_device([soft.device], ""), CameraSetup(driver="pyrealsense2"))
