"""The compose file, as Docker Compose reads it. That needs no Docker engine."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from graphrec.db.java import POM
from graphrec.db.settings import common_settings
from tests.services import IMAGE, docker_variable, missing

COMPOSE = Path(__file__).parents[2] / "docker-compose.yml"


def configure(password):
    for command in (["docker", "compose"], ["docker-compose"]):
        if not shutil.which(command[0]):
            continue
        if subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            return subprocess.run(
                [*command, "--file", COMPOSE, "config", "--format", "json"],
                env={**os.environ, "NEO4J_PASSWORD": password},
                capture_output=True,
                text=True,
            )
    return missing("Docker Compose was not found. Install it, such as from conda-forge.")


def test_every_way_to_run_the_server_pins_one_version():
    version = re.search(r"<neo4j\.version>(.*)<", POM.read_text())[1]
    assert (
        re.search(r"image: (.*)", COMPOSE.read_text())[1] == IMAGE == f"neo4j:{version}-community"
    )


def test_it_has_no_password_of_its_own():
    refusal = configure("")
    assert refusal.returncode != 0
    assert "Set NEO4J_PASSWORD" in refusal.stderr


def test_it_is_on_loopback_with_the_settings_of_db_start():
    service = json.loads(configure("a-password").stdout)["services"]["neo4j"]
    assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"] * 2
    assert [volume["target"] for volume in service["volumes"]] == ["/data"]
    for setting, value in common_settings(7687).items():
        assert service["environment"][docker_variable(setting)] == value
