"""The graph and the page's figures, as functions of folded documents. Pure."""
