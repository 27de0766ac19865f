-- Edits a copy of examples/shop in Neovim, and exits 1 unless the editor gets what an author expects.

local PATIENCE_MS = 30000

---@param what string
---@param holds fun(): boolean
local function expect(what, holds)
  assert(vim.wait(PATIENCE_MS, holds, 10), "failed: " .. what)
  io.stdout:write("ok: " .. what .. "\n")
end

---Puts the cursor on the last character of a piece of text.
---@param text string
local function go_to(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V" .. text, "ce") > 0, "the buffer lacks " .. text)
end

---@param old string
---@param new string
local function change(old, new)
  go_to(old)
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(0, row - 1, column + 1 - #old, row - 1, column + 1, { new })
end

---The text that Neovim underlines for a rule in the current buffer.
---@param rule string
---@return string?
local function underlined(rule)
  for _, finding in ipairs(vim.diagnostic.get(0)) do
    if finding.code == rule then
      return vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col)
    end
  end
end

---Asks about the cursor's position.
---@param method string
---@return any
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.range = { start = params.position, ["end"] = params.position }
  params.context = method == "codeAction" and { diagnostics = {} } or nil
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE_MS)))
  return assert(answer.result, "no answer to " .. method)
end

---@return string
local function completions()
  local labels = {} ---@type string[]
  for _, item in ipairs(ask("completion")) do
    table.insert(labels, item.label)
  end
  table.sort(labels)
  return table.concat(labels, " ")
end

local function in_a_cluster()
  vim.cmd("edit store-2.yaml")
  expect("a finding that rests on a file that is not open", function()
    return underlined("override-out-of-scope") == "site"
  end)

  go_to("name: site")
  vim.lsp.buf.hover()
  expect("a hover window with type, scope and readers", function()
    local shown = ""
    for _, window in ipairs(vim.api.nvim_list_wins()) do
      if vim.api.nvim_win_get_config(window).relative ~= "" then
        shown = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
      end
    end
    return shown:find("string.*Scope: `cluster`.*patch `machines`") ~= nil
  end)

  change("{name: site, value: porto}", "{name: co")
  go_to("{name: co")
  expect("only the allowed names under a half-typed override", function()
    return completions() == "cores"
  end)
  change("{name: co", "{name: cores, value: 8}")
  expect("the finding goes without a save", function()
    return underlined("override-no-effect") == "gpuDriver" and #vim.diagnostic.get(0) == 1
  end)

  go_to("gpuDriver")
  vim.lsp.buf.definition()
  expect("a jump to the declaration", function()
    return vim.fn.expand("%:t") == "class.yaml" and vim.fn.getline(".") == "  - name: gpuDriver"
  end)
end

local function in_the_class()
  change("install-driver {{ .gpuDriver }}", "😀😀 {{ .gpuDirver }}")
  expect("a finding on the right bytes after wide characters", function()
    return underlined("variable-undefined") == ".gpuDirver"
  end)

  go_to("{{ .gpuD")
  expect("variables inside a template", function()
    return completions() == "builtin cores gpuDriver site"
  end)

  vim.lsp.util.apply_workspace_edit(ask("codeAction")[1].edit, "utf-16")
  expect("a quick fix for the typo", function()
    return vim.fn.getline("."):find('"😀😀 {{ .gpuDriver }}"', 1, true) ~= nil and #vim.diagnostic.get(0) == 0
  end)
end

local passed, fault = pcall(function()
  in_a_cluster()
  in_the_class()
end)
if not passed then
  io.stderr:write(tostring(fault) .. "\n" .. vim.inspect(vim.diagnostic.get(0)) .. "\n")
end
vim.cmd(passed and "quitall!" or "cquit")
