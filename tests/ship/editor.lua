-- Works a failing run in Neovim, from its first mark to passing tests. test_editor.py starts it in the shop's folder.

local severity = vim.diagnostic.severity

local function marks()
  local all = vim.diagnostic.get(0)
  table.sort(all, function(a, b) return a.lnum < b.lnum end)
  return all
end

local function mark_on(line)
  return vim.diagnostic.get(0, { lnum = line - 1 })[1]
end

local function eventually(what, holds)
  assert(vim.wait(120000, holds, 20), 'never happened: ' .. what .. '\n' .. vim.inspect(marks()))
end

local function has(text, part)
  assert(text:find(part, 1, true), part .. ' is not in:\n' .. text)
end

-- The row of the screen that shows this code, with whatever is drawn beside it.
local function row_with(code)
  vim.fn.search('\\V' .. code, 'cw')
  vim.cmd.redraw()
  local row, cells = vim.fn.winline(), {}
  for column = 1, vim.o.columns do cells[column] = vim.fn.screenstring(row, column) end
  return vim.trim(table.concat(cells))
end

-- Picks an action from the menu that a user would see on this line.
local function act(line, title)
  local picked
  vim.ui.select = function(items, _, choose)
    picked = vim.iter(items):find(function(item) return vim.startswith(item.action.title, title) end) or false
    choose(picked or nil)
  end
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  vim.lsp.buf.code_action()
  eventually('the menu', function() return picked ~= nil end)
  assert(picked, 'no action is called ' .. title)
end

local function steps()
  local told = ''
  vim.lsp.handlers['window/showMessage'] = function(_, said) told = told .. said.message .. '\n' end
  local ran = vim.uv.fs_stat('.crosstab/last.json').mtime

  vim.o.columns = 200
  vim.cmd.edit('shop/pricing.py')
  eventually('a mark on the fault', function() return mark_on(38) end)
  local first, count = vim.diagnostic.get(0, { severity = severity.WARN })[1], #marks()
  local top = first.lnum + 1
  assert(mark_on(38).col == 8 and first.source == 'crosstab')
  has(first.message, 'Suspect #1: run by 3 of 3 failing and 1 of 10 passing tests.')
  local related = first.user_data.lsp.relatedInformation
  assert(#related == 3 and related[1].location.range.start.line == 20)
  has(vim.uri_to_fname(related[1].location.uri), '/my shop/tests/test_cart.py')
  has(related[1].message, 'test_fixed_coupon failed: assert 2760 == 1689')

  eventually('a value beside the fault', function() return vim.endswith(row_with('amount * 10'), 'total = 1900') end)

  vim.api.nvim_win_set_cursor(0, { top, 8 })
  vim.lsp.buf.hover()
  eventually('the hover', function() return #vim.api.nvim_list_wins() == 2 end)
  local float = vim.api.nvim_list_wins()[2]
  local hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, false), '\n')
  for _, part in ipairs({ 'apply_coupon', 'passed       1        9', 'share "off"', 'test_fixed_coupon' }) do
    has(hover, part)
  end
  vim.api.nvim_win_close(float, true)

  act(top, 'Clear the suspect')
  eventually('the next suspect', function() return not mark_on(top) and #marks() == count end)
  assert(vim.iter(marks()):any(function(mark) return mark.severity == severity.WARN end))
  act(1, 'Bring back')
  eventually('the first suspect again', function() return mark_on(top) end)

  -- Neovim moves only its signs, so a diagnostic on the new line has come from the server.
  local other = 3 + vim.iter(marks()):find(function(mark) return mark.lnum ~= 37 end).lnum
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { '# One.', '# Two.' })
  vim.cmd('40s/amount \\* 10/amount * 11/')
  eventually('an edited mark', function() return mark_on(40) and mark_on(40).severity == severity.HINT end)
  assert(mark_on(other).user_data.lsp.range.start.line == other - 1 and mark_on(other).severity ~= severity.HINT)
  assert(vim.deep_equal(ran, vim.uv.fs_stat('.crosstab/last.json').mtime), 'tests ran unasked')

  -- A wrong cure: the tests still fail, and the cleared line stays cleared where it now is.
  act(other, 'Clear the suspect')
  eventually('no mark', function() return not mark_on(other) end)
  vim.cmd('silent write')
  act(40, 'Run the tests again: pytest')
  eventually('a new run', function() return told:find('3 tests failed') end)
  eventually('a new mark', function() return mark_on(40) and mark_on(40).severity ~= severity.HINT end)
  assert(not mark_on(other))

  vim.cmd('40s/amount \\* 11/amount * 100/')
  vim.cmd('silent write')
  act(40, 'Run the tests again')
  eventually('a green run', function() return told:find('tests passed') end)
  eventually('no marks', function() return #vim.diagnostic.get() == 0 end)
end

local passed, error = xpcall(steps, debug.traceback)
io.stderr:write(passed and 'every step passed\n' or error .. '\n')
vim.cmd(passed and 'qall!' or 'cquit')
