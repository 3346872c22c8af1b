"""onnxruntime reports its use to Microsoft unless it is told not to. It begins by storing an id for the machine."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

USES = {
    "text": "from streams.matching.encoders import _session\nwith suppress(Exception): _session('no model')",
    "screens": "from streams.vision.readers import local_reader\nlocal_reader().read(Image.new('RGB', (64, 64)))",
    "speech": "from connectors.livekit.speech import Piper\nwith suppress(Exception): Piper()",
}


@pytest.mark.parametrize("use", USES)
def test_running_a_model_starts_no_telemetry(use, tmp_path):
    if use == "speech" and not find_spec("piper"):
        pytest.skip("needs the voice extra")
    program = f"import sys\nfrom contextlib import suppress\nfrom PIL import Image\n{USES[use]}\n"
    program += "assert 'onnxruntime' in sys.modules"
    env = {"HOME": str(tmp_path), "PODMATE_PIPER_VOICE": "missing.onnx"}
    subprocess.run([sys.executable, "-c", program], env=env, check=True, timeout=120)
    assert not [*tmp_path.rglob("*onnxruntime*")]
