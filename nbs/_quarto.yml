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
      - section: Guides
        contents: [guides/your_own_graph.ipynb, guides/your_own_loop.ipynb, cli.ipynb, guides/contributing.ipynb]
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
      - section: Kernels
        contents: [transport/kernels.ipynb, transport/assignment.ipynb, transport/gromov_search.ipynb, layers/sparse.ipynb]
      - section: Estimators
        contents: [methods/estimator.ipynb, methods/settings.ipynb, methods/registry.ipynb, methods/saving.ipynb]
      - section: Data
        contents: data/*.ipynb
      - section: Scores and maps
        contents: [evaluation/link.ipynb, evaluation/clustering.ipynb, evaluation/cosine.ipynb, evaluation/maps.ipynb]
      - section: Studies
        contents: study/*.ipynb
      - section: Experiments
        contents: experiments/*.ipynb
