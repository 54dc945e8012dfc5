from setuptools import find_packages, setup

NAME = "calamari_tasks"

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
    entry_points={
        "console_scripts": [
            "executive = calamari_tasks.ros.executive_node:main",
            "recorder = calamari_tasks.ros.recorder_node:main",
            "reorienter = calamari_tasks.ros.reorienter_node:main",
        ]
    },
)
