import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(convlab, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


@pytest.fixture
def dst(tracker):
    from jodem_dst.convlab import JoDeMDST

    return JoDeMDST(tracker)


@pytest.fixture
def session(dst):
    from jodem_pipelines import RuleBot
    from jodem_pipelines.simulation.session import Session
    from jodem_pipelines.simulation.users import Voice

    return Session(Voice(), lambda user: dst, RuleBot())
