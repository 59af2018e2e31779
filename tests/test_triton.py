"""The Triton kernels compile for a Hopper GPU, with or without one. Their notebook checks their values."""

import pytest

triton = pytest.importorskip("triton")


@pytest.mark.parametrize(
    ("k", "width", "real"), [(1, 1, "fp32"), (15, 16, "fp32"), (20, 32, "fp32"), (35, 64, "fp64")]
)
@pytest.mark.parametrize(
    ("name", "inputs"), [("assign_kernel", ["costs"]), ("improve_kernel", ["a", "b", "least_gain"])]
)
def test_kernels_compile_for_sm_90(name, inputs, k, width, real, tmp_path, monkeypatch):
    from triton.backends.compiler import GPUTarget

    from sgec.transport import triton_solvers

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    kernel, sizes = getattr(triton_solvers, name), {"k": k, "width": width}
    types = dict.fromkeys(inputs, f"*{real}") | dict.fromkeys(sizes, "constexpr") | {"matches": "*i64"}
    source = triton.compiler.ASTSource(kernel, {name: types[name] for name in kernel.arg_names}, sizes)
    compiled = triton.compile(
        source, GPUTarget("cuda", 90, 32), {"num_warps": 4 if name == "improve_kernel" and width >= 32 else 1}
    )
    assert ".target sm_90" in compiled.asm["ptx"] and compiled.asm["cubin"]
