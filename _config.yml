title: Forecasting Drug Exposure
author: the course's contributors
logo: chapters/_static/mark.svg

# Set the address of your public copy, such as https://github.com/OWNER/NAME, and every
# notebook gains a launch button. While it is empty there are none.
repository:
  url: ""
  branch: main

launch_buttons:
  notebook_interface: jupyterlab
  binderhub_url: https://mybinder.org
  jupyterhub_url: ""

# Only pages named in _toc.yml are read. These patterns just save searching large folders.
exclude_patterns: [".*", code, tests]

# pkcourse.site runs the notebooks instead, since its cache notices changes in the helper.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath]

html:
  favicon: chapters/_static/mark.svg
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less what would add unused scripts to every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinxcontrib.katex
      - pkcourse.site.extension
      - pkcourse.site.slides
    # The PDF is the learner's book.
    pdf_leaves_out: [chapters/reference, chapters/instructors]
    language: en
    numfig: false
    html_static_path: [chapters/_static]
    html_css_files: [icons.css, book.css, content.css]
    html_js_files: [book.js]
    html_use_index: false
    html_domain_indices: false
    html_context:
      default_mode: auto
      subtitle: A course on Bayesian forecasting in pharmacokinetics
      licences: Text and figures are under CC BY 4.0, and code is under the MIT licence.
    html_theme_options:
      logo:
        text: Forecasting Drug Exposure
      toc_title: On this page
      use_fullscreen_button: false
      use_download_button: false  # pkcourse.site adds its own, with the zip.
      navigation_with_keys: false
      footer_content_items: [colophon.html]
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: github-dark-high-contrast
    katex_css_path: katex/katex.min.css
    katex_options: 'strict: "ignore"'
    myst_dmath_double_inline: false
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    copybutton_selector: .cell_input div.highlight pre, section > div > div.highlight pre, .doctest pre
    copybutton_exclude: .gp, .go  # an example's prompts and printed lines
    default_role: literal
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    napoleon_use_ivar: true
    napoleon_attr_annotations: false
    napoleon_use_rtype: false
    python_maximum_signature_line_length: 200
    toc_object_entries_show_parents: hide
    # Types in docstrings are words, such as "array_like", and have no page to link to.
    nitpick_ignore_regex: [["py:(class|obj|exc)", ".*"]]
