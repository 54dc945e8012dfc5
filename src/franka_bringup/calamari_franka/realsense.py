"""A RealSense through pyrealsense2."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyrealsense2 as rs

from calamari_core.camera import Camera, Frame, undistorted
from calamari_core.cell_file import CameraSetup
from calamari_core.errors import CalamariError, Code

_DEPTH_SIZE = (848, 480)  # A D435's best.


def find_device(plugged: Iterable[Any], serial: str) -> Any:
    devices = {device.get_info(rs.camera_info.serial_number): device for device in plugged}
    if serial in devices or (not serial and len(devices) == 1):
        return devices[serial or next(iter(devices))]
    raise CalamariError(
        Code.NOT_READY,
        f"RealSense cameras on USB: {', '.join(devices) or 'none'}. "
        "Plug one into USB 3, and give its `serial` in the cell file.",
    )


class RealSense:
    def __init__(self, device: Any, setup: CameraSetup) -> None:
        self._syncer, self._align, self._sensors = rs.syncer(), rs.align(rs.stream.color), []
        streams = (
            (rs.stream.depth, rs.format.z16, *_DEPTH_SIZE, setup.rate),
            (rs.stream.color, rs.format.rgb8, setup.width, setup.height, setup.rate),
        )
        offered = {
            (p.stream_type(), p.format(), p.width(), p.height(), p.fps()): (sensor, p)
            for sensor in device.sensors
            for p in (each.as_video_stream_profile() for each in sensor.profiles)
            if p
        }
        if missing := [stream for stream in streams if stream not in offered]:
            kind, _, width, height, rate = missing[0]
            raise CalamariError(
                Code.NOT_READY,
                f"The camera offers no {kind.name} at {width}x{height} and {rate} Hz. "
                "Use a USB 3 port and cable, or change the cell file.",
            )
        try:
            for sensor, profile in (offered[stream] for stream in streams):
                sensor.open(profile)
                sensor.start(self._syncer)
                self._sensors.append(sensor)
        except RuntimeError as error:
            raise CalamariError(
                Code.NOT_READY, f"The camera does not start ({error}). Close what else uses it."
            ) from None

    def newest(self) -> Frame | None:
        """The newest frame, aligned to colour and undistorted; None if there is no new one."""
        pair = None
        while frames := self._syncer.poll_for_frames():
            pair = frames if frames.get_depth_frame() and frames.get_color_frame() else pair
        if pair is None:
            return None
        aligned = self._align.process(pair)
        color, depth = aligned.get_color_frame(), aligned.get_depth_frame()
        lens = color.profile.as_video_stream_profile().intrinsics
        matrix = np.array([[lens.fx, 0, lens.ppx], [0, lens.fy, lens.ppy], [0, 0, 1]])
        camera = Camera(lens.width, lens.height, matrix, np.eye(4), calibrated=False)
        metres = np.asarray(depth.get_data()) * np.float32(depth.get_units())
        return undistorted(Frame(np.array(color.get_data()), metres, camera), np.array(lens.coeffs))

    def close(self) -> None:
        for sensor in self._sensors:
            sensor.stop()
            sensor.close()
