-- Runs after the set-up from docs/editors.md, with order.saga open.
local function check()
  local function ask(method, line, text, more)
    local params = vim.tbl_extend("force", more or {}, {
      textDocument = { uri = vim.uri_from_bufnr(0) },
      position = { line = line, character = vim.str_utfindex(text) + 1 },
    })
    local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 300000))
    return answer.result
  end
  local function await(count)
    assert(vim.wait(300000, function() return #vim.diagnostic.get(0) == count end), "diagnostics")
  end

  local before = '    note = "🧾"  goto '
  vim.api.nvim_buf_set_lines(0, 12, 13, true, { before .. "Payng" })
  await(1)
  local problem = vim.diagnostic.get(0)[1]
  assert(problem.lnum == 12 and problem.col == #before, vim.inspect(problem))

  local range = { start = { line = 12, character = 0 }, ["end"] = { line = 13, character = 0 } }
  vim.lsp.util.apply_workspace_edit(ask("codeAction", 12, before, { range = range })[1].edit, "utf-16")
  await(0)
  assert(ask("completion", 12, before).items[1].label == "Paying")
  assert(ask("hover", 12, before).contents.value:find("Waits for the money"))
  assert(ask("definition", 12, before)[1].range.start.line == 16)
  assert(#ask("documentSymbol", 0, "") > 0)

  vim.lsp.util.apply_workspace_edit(ask("rename", 4, "  key ", { newName = "número" }), "utf-16")
  vim.cmd("silent wall")
end

local passed, failure = pcall(check)
io.stderr:write(passed and "" or failure .. "\n")
vim.cmd(passed and "qall!" or "cquit!")
