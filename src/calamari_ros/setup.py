from setuptools import find_packages, setup

NAME = "calamari_ros"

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
    package_data={NAME: ["profiles/*.xml"]},
)
