"""Opening a graph in onnxruntime, which must send nothing anywhere."""

import os
import platform
from pathlib import Path
from typing import Any

from spanlink.errors import FileError, first_line

# The runtime reads this when it starts, before any call could tell it so.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()
# One arena for all graphs, or each would keep the memory of its own largest run.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    None,
)

_SLOWER = ["SkipLayerNormFusion"]  # its kernel takes longer than the two that it replaces


def has_vnni() -> bool:
    """Whether int8 products are summed in 32 bits, as they are on all but older x86 processors."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return True
    flags = Path("/proc/cpuinfo")
    return "vnni" in flags.read_text() if flags.exists() else False


def largest_int8_step() -> int:
    """The largest int8 weight to use here. Without VNNI, 127 would overflow the kernel's sums."""
    return 127 if has_vnni() else 63


def giving_memory_back() -> Any:
    """Options for a run, after which the session frees what it would else keep for the next."""
    options = onnxruntime.RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    return options


def open_session(path: Path, threads: int, *, has_full_steps: bool = False) -> Any:
    """Open a graph in onnxruntime.

    `has_full_steps` says that int8 weights reach 127, which overflows an x86 without VNNI.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a plan for each length
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.force_spinning_stop", "1")  # others need the cores
    if has_full_steps and not has_vnni():  # it was built on another processor
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
        )
    except Exception as error:  # the runtime's errors share no base class
        raise FileError(path, f"cannot be opened: {first_line(error):.200}") from error
