from setuptools import find_packages, setup

NAME = "calamari_franka"
NODES = ("bridge", "doctor", "franka_manager", "franky", "realsense")

setup(
    name=NAME,
    version="0.1.0",
    license="Apache-2.0",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": [f"{node} = {NAME}.ros.{node}_node:main" for node in NODES]},
)
