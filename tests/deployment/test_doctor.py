import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.deployment.commands import bare_environment, faults, run_kinesia
from tools.stack import free_port


@pytest.fixture
def doctor(tmp_path):
    def run(*options, **variables):
        settings = {f"KINESIA_{name.upper()}": value for name, value in variables.items()}
        s3 = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
        s3 |= {"AWS_ACCESS_KEY_ID": "none", "AWS_SECRET_ACCESS_KEY": "none"}
        environment = bare_environment(tmp_path, **s3 | {"KINESIA_PORT": free_port()} | settings)
        return run_kinesia(environment, "doctor", *options)

    return run


def test_a_new_machine_has_notes_but_no_fault_and_is_left_as_it_was(doctor, tmp_path):
    report = doctor(wrokers=2)
    assert (report.returncode, report.stderr) == (0, "")
    assert "Did you mean KINESIA_WORKERS?" in report.stdout
    assert "kinesia models pull" in report.stdout
    assert not list(tmp_path.iterdir())


def test_a_running_service_shows_its_workers(doctor, stack):
    report = doctor(port=stack.settings["port"], data_dir=stack.data_dir)
    assert report.returncode == 0
    for finding in ("SQLite 3", "is healthy", "1 on jobs"):
        assert finding in report.stdout


def test_every_fault_is_named_in_one_run_and_another_program_gets_no_key(doctor, tmp_path):
    heard = []

    class Stranger(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.end_headers()

    (file := tmp_path / "file").touch()
    with HTTPServer(("127.0.0.1", 0), Stranger) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = ("--tls-key", file, "--port", server.server_port)
        report = doctor(*options, data_dir=file, cache_dir=file, api_key="sesame")
        server.shutdown()
    assert report.returncode == 1
    assert faults(report) == ["networks", "database", "storage", "tls", "service"]
    assert "Change --port" in report.stdout
    assert heard
    assert "sesame" not in "".join(heard)


@pytest.mark.parametrize("password", ["open@sesame", "open/sesame", "sesame#open"])
def test_a_password_that_breaks_its_url_is_not_shown(doctor, password):
    place = f"user:{password}@127.0.0.1:{free_port()}"
    urls = {"redis_url": f"redis://{place}", "database_url": f"postgres://{place}/kinesia"}
    report = doctor(**urls, storage_url=f"s3://{place}")
    assert faults(report) == ["redis", "database", "storage"]
    assert "sesame" not in report.stdout + report.stderr
