"""Node embeddings without labels. The names here are the public surface; submodules are internal."""

__version__ = "0.1.0"

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .data.datasets import load_dataset as load_dataset
    from .data.knn import knn_graph as knn_graph
    from .data.read import read_graph as read_graph
    from .data.tu import load_graphs as load_graphs
    from .layers.hoscpool import HoscPool as HoscPool
    from .layers.hoscpool import triangle_adjacency as triangle_adjacency
    from .topology.clusterer import HoscCluster as HoscCluster
    from .topology.gratin import GRATIN as GRATIN
    from .study.folds import classify_graphs as classify_graphs
    from .evaluation.probe import linear_probe as linear_probe
    from .layers.contrast import TransportContrast as TransportContrast
    from .layers.curvature import jost_liu_curvature as jost_liu_curvature
    from .layers.encoder import GCNEncoder as GCNEncoder
    from .layers.kl import gaussian_kl as gaussian_kl
    from .layers.rewiring import SJLR as SJLR
    from .layers.sampler import SubgraphSampler as SubgraphSampler
    from .layers.sge import SGE as SGE
    from .methods.ranks import distributed as distributed
    from .methods.registry import load_model as load_model
    from .methods.registry import make_method as make_method
    from .methods.sgec import SGEC as SGEC
    from .methods.spectral_sgec import SpectralSGEC as SpectralSGEC
    from .study.tasks import evaluate as evaluate
    from .topology.diagnosis import diagnose as diagnose
    from .topology.drawing import draw_curvature as draw_curvature
    from .transport.gromov_wasserstein import gromov_wasserstein as gromov_wasserstein
    from .transport.wasserstein import wasserstein as wasserstein

# Imported on first use, so that `sgec --help` need not wait for torch.
_HOMES = {
    "load_dataset": "data.datasets",
    "knn_graph": "data.knn",
    "read_graph": "data.read",
    "linear_probe": "evaluation.probe",
    "TransportContrast": "layers.contrast",
    "GCNEncoder": "layers.encoder",
    "gaussian_kl": "layers.kl",
    "SubgraphSampler": "layers.sampler",
    "SGE": "layers.sge",
    "distributed": "methods.ranks",
    "load_model": "methods.registry",
    "make_method": "methods.registry",
    "SGEC": "methods.sgec",
    "SpectralSGEC": "methods.spectral_sgec",
    "evaluate": "study.tasks",
    "jost_liu_curvature": "layers.curvature",
    "SJLR": "layers.rewiring",
    "diagnose": "topology.diagnosis",
    "draw_curvature": "topology.drawing",
    "load_graphs": "data.tu",
    "HoscPool": "layers.hoscpool",
    "triangle_adjacency": "layers.hoscpool",
    "HoscCluster": "topology.clusterer",
    "GRATIN": "topology.gratin",
    "classify_graphs": "study.folds",
    "gromov_wasserstein": "transport.gromov_wasserstein",
    "wasserstein": "transport.wasserstein",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sgec' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
