"""Prints the GPU's free bytes, or fails with the reason why it cannot be used.

It runs as a process of its own, because a process that has started CUDA must not fork.
"""

import sys
from importlib.util import find_spec


def free_bytes() -> int:
    if not find_spec("torch"):
        sys.exit("torch is not installed. Install Kinesia with its `torch` extra")
    import torch

    if not torch.backends.cuda.is_built():
        sys.exit(f"torch {torch.__version__} was built without CUDA. Install a build with it")
    try:
        maps = torch.ones(1, 8, 8, 8, dtype=torch.float16, device="cuda")
        torch.nn.functional.conv2d(maps, maps).item()  # a driver alone does not prove cuDNN
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        sys.exit(f"{cause}. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES; in Docker, `--gpus all`")
    return torch.cuda.mem_get_info()[0]


if __name__ == "__main__":
    print(free_bytes())
