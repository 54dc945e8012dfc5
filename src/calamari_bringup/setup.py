from pathlib import Path

from setuptools import find_packages, setup

NAME = "calamari_bringup"

setup(
    name=NAME,
    version="0.1.0",
    license="Apache-2.0",
    packages=find_packages(include=[f"{NAME}*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *(
            (f"share/{NAME}/{folder}", [str(path) for path in folder.glob("*.*")])
            for folder in (Path("launch"), *Path("config").iterdir())
        ),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["calamari = calamari_bringup.cli:main"]},
)
