-- Edits the open file as a user would, and prints what Neovim showed at each step.
local function shown(severity)
  vim.wait(40000, function() return #vim.diagnostic.get(0, { severity = severity }) > 0 end, 10)
  return vim.tbl_map(function(one) return { one.lnum + 1, one.severity, one.end_col } end, vim.diagnostic.get(0))
end

local seen = { opened = shown(vim.diagnostic.severity.HINT) }
vim.cmd("normal! ggO# new")
vim.cmd("normal! 9GA # 😀")
seen.typed = shown(vim.diagnostic.severity.ERROR)
local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 8, character = 0 } }
for _, answer in pairs(vim.lsp.buf_request_sync(0, "textDocument/hover", at, 40000)) do
  seen.hover = answer.result.contents.value
end
vim.cmd("silent file copy.py")
vim.wait(40000, function() return #vim.diagnostic.get(0) == 0 end, 10)
seen.renamed = #vim.diagnostic.get(0)
io.stdout:write(vim.json.encode(seen))
