import pytest


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    from tests.support import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("model"))
