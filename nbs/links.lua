-- Adjusts links when Quarto builds the site and the README.
function Link(link)
  -- Without a `git_url`, nbdev's "source" links lead nowhere. Each page shows its code anyway.
  if link.target:match("blob/main/") and not link.target:match("^https?:") then
    return {}
  end
  -- The README stands one folder above the notebooks.
  if not quarto.doc.is_format("html:js") and link.target:match("^[%w_/]+%.ipynb") then
    link.target = "nbs/" .. link.target
    return link
  end
end
