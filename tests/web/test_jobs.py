import pytest

from annotator import InputError
from annotator.jobs import Job
from tests.web.launch import until


def ended(job):
    return until(lambda: not job.running and job.state)


def test_a_refusal_and_a_storage_fault_reach_the_page_as_their_sentences(study, tmp_path):
    job = Job("add", study.path)
    job.start(paths=[str(tmp_path / "missing")])
    with pytest.raises(InputError, match="already under way"):
        job.start(paths=[])
    assert ended(job).error == f"{tmp_path / 'missing'} does not exist; check the path."

    (tmp_path / "study.db").write_text("This is not a database. " * 100)
    job = Job("add", tmp_path)
    job.start(paths=[])
    assert ended(job).error.startswith(f"{tmp_path / 'study.db'} cannot be used")


def test_a_stopped_job_says_so_to_a_later_server(tmp_path):
    job = Job("practice", tmp_path / "Practice", folder=tmp_path)
    job.start()
    until(lambda: job.state.stage == "Drawing faces")
    job.stop()
    assert Job("practice", tmp_path / "Practice", folder=tmp_path).state.phase == "interrupted"
