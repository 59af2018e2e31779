project:
  type: website
  output-dir: _docs

filters: [links.lua]

format:
  html:
    theme: cosmo
    toc: true
    code-overflow: wrap
    grid:
      body-width: 1050px
    tbl-colwidths: false
    # Ships with Quarto's output, so that the site needs no network.
    html-math-method: mathml

website:
  title: sgec
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - index.ipynb
      - results.ipynb
      - section: The paper, reproduced
        contents:
          - experiments/table1.ipynb
          - experiments/table2.ipynb
          - experiments/table3.ipynb
          - experiments/figure1.ipynb
          - experiments/figure3.ipynb
          - experiments/figure4.ipynb
          - experiments/audit.ipynb
          - experiments/rivals.ipynb
          - experiments/speed.ipynb
          - experiments/search.ipynb
      - section: Past the paper
        contents: [methods/spectral_sgec.ipynb, layers/spectral.ipynb, layers/axes.ipynb, experiments/spectral.ipynb, experiments/unseen.ipynb]
      - section: Curvature and rewiring
        contents:
          - guides/trade_off.ipynb
          - layers/curvature.ipynb
          - layers/candidates.ipynb
          - layers/rewiring.ipynb
          - topology/diagnosis.ipynb
          - topology/spectrum.ipynb
          - topology/drawing.ipynb
          - experiments/sjlr.ipynb
          - experiments/rewired.ipynb
          - topology/protocol.ipynb
          - topology/classifier.ipynb
          - topology/preprocessing.ipynb
      - section: Clusters and whole graphs
        contents:
          - guides/whole_graphs.ipynb
          - layers/hoscpool.ipynb
          - topology/clusterer.ipynb
          - topology/gratin.ipynb
          - study/folds.ipynb
          - experiments/hoscpool_clustering.ipynb
          - experiments/hoscpool_classification.ipynb
          - experiments/gratin.ipynb
          - experiments/pooled.ipynb
          - layers/levels.ipynb
          - topology/graph_networks.ipynb
          - topology/graph_classifier.ipynb
          - topology/poolers.ipynb
          - topology/mixups.ipynb
          - topology/influence.ipynb
          - topology/epochs.ipynb
      - section: Guides
        contents: [guides/your_own_graph.ipynb, guides/your_own_loop.ipynb, guides/large_graphs.ipynb, study/reproduce.ipynb, cli.ipynb, guides/contributing.ipynb]
      - section: The method
        contents:
          - methods/sgec.ipynb
          - layers/encoder.ipynb
          - layers/sampler.ipynb
          - layers/sge.ipynb
          - layers/kl.ipynb
          - transport/wasserstein.ipynb
          - transport/gromov_wasserstein.ipynb
          - layers/contrast.ipynb
          - methods/trainer.ipynb
          - evaluation/probe.ipynb
      - section: The rivals
        contents:
          - methods/rival.ipynb
          - methods/dgi.ipynb
          - methods/grace.ipynb
          - methods/gca.ipynb
          - methods/cca_ssg.ipynb
          - methods/graphmae.ipynb
          - methods/greet.ipynb
          - methods/muse.ipynb
          - methods/polygcl.ipynb
          - methods/gsc.ipynb
          - methods/sgec_released.ipynb
          - layers/convolution.ipynb
          - layers/attention.ipynb
          - layers/views.ipynb
          - layers/node_contrast.ipynb
          - transport/proximal.ipynb
      - section: Kernels
        contents: [transport/kernels.ipynb, transport/assignment.ipynb, transport/gromov_search.ipynb, transport/on_device.ipynb, transport/triton_solvers.ipynb, transport/torch_solvers.ipynb, layers/sparse.ipynb, layers/blocks.ipynb, layers/fan_out.ipynb]
      - section: Estimators
        contents: [methods/estimator.ipynb, methods/settings.ipynb, methods/registry.ipynb, methods/saving.ipynb, methods/ranks.ipynb]
      - section: Data
        contents: data/*.ipynb
      - section: Scores and maps
        contents: [evaluation/link.ipynb, evaluation/clustering.ipynb, evaluation/cosine.ipynb, evaluation/maps.ipynb, evaluation/geometry.ipynb, evaluation/paired.ipynb, evaluation/authors.ipynb]
      - section: Studies
        contents:
          - study/tasks.ipynb
          - study/controls.ipynb
          - study/search.ipynb
          - study/budgets.ipynb
          - study/measures.ipynb
          - study/store.ipynb
          - study/runner.ipynb
          - study/supervised.ipynb
          - study/communities.ipynb
          - study/whole_graphs.ipynb
          - study/tables.ipynb
          - study/charts.ipynb
          - study/scaling.ipynb
          - study/embed.ipynb
          - study/cluster.ipynb
          - study/outputs.ipynb
          - study/report.ipynb
      - section: Benchmarks
        contents: [experiments/benchmark_transport.ipynb, experiments/benchmark_step.ipynb, experiments/benchmark_gpu.ipynb, experiments/benchmark_scaling.ipynb, experiments/sampling.ipynb, experiments/benchmark_curvature.ipynb, experiments/benchmark_pooling.ipynb, experiments/benchmark_embed.ipynb, experiments/featureless.ipynb]
