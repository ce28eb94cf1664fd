-- Sends the traffic that wrk.js describes in a plan file, checks every answer, and keeps its own clock.
local ffi = require('ffi')
ffi.cdef([[
  typedef struct { long sec; int usec; int padding; } bench_timeval;
  int gettimeofday(bench_timeval *time, void *zone);
  int usleep(unsigned microseconds);
]])

local time = ffi.new('bench_timeval')
local function now()
  ffi.C.gettimeofday(time, nil)
  return tonumber(time.sec) + time.usec / 1e6
end

local plan, build, began, over, finished
local ids, used, sent, answered = {}, 0, -1, 0
local random = math.random

local fillers = {
  ID = function()
    used = used + 1
    return ids[plan.inOrder and math.min(used, #ids) or random(#ids)]
  end,
  NEW = function() return 1e9 + random(1e9) end,
  SMALL = function() return random(9999) end,
}

-- The text as a list of pieces, and for each slot in it the function that fills it.
local function split(text)
  local pieces, slots, from = {}, {}, 1
  for start, name, stop in text:gmatch('()__(%u+)__()') do
    pieces[#pieces + 1] = text:sub(from, start - 1)
    pieces[#pieces + 1] = ''
    slots[#slots + 1] = fillers[name]
    from = stop
  end
  pieces[#pieces + 1] = text:sub(from)
  return pieces, slots
end

local function builder()
  local pieces, slots = split(plan.body or plan.path)
  local head = wrk.format(plan.method, plan.path, plan.headers):sub(1, -3) .. 'Content-Length: '
  local function frame()
    local text = table.concat(pieces)
    if plan.body then return head .. #text .. '\r\n\r\n' .. text end
    return wrk.format(plan.method, text, plan.headers)
  end

  -- With one id to a request there are few enough to build beforehand.
  if #slots == 1 and slots[1] == fillers.ID then
    local pool = {}
    for _, id in ipairs(ids) do
      pieces[2] = id
      pool[id] = pool[id] or frame()
    end
    return function() return pool[fillers.ID()] end
  end

  return function()
    for i = 1, #slots do pieces[2 * i] = slots[i]() end
    return frame()
  end
end

function init(args)
  plan = dofile(args[1])
  for id in io.lines(plan.ids) do ids[#ids + 1] = id end
  math.randomseed(plan.seed)
  build = builder()
end

local function finish(failure)
  if finished then return end
  finished = true
  print(('finished %d %f %s'):format(answered, now() - began, failure or ''))
  io.stdout:flush()
end

function request()
  -- wrk asks for one request that it only parses.
  if sent < 0 then
    sent = 0
    return wrk.format()
  end
  if not began then
    -- Node accepts one connection a turn of its loop. Under load that wait would be the run's p99.
    ffi.C.usleep(30000)
    began = now()
  end
  over = over or (plan.inOrder and used >= #ids) or now() - began > plan.seconds
  if over then
    if answered == sent then finish() end
    -- An empty request leaves its connection idle.
    return ''
  end
  if plan.pause then ffi.C.usleep(plan.pause * 1000) end
  sent = sent + 1
  return build()
end

function response(status, _, body)
  answered = answered + 1
  if status ~= 200 or body:find('"errors":', 1, true) or not body:find('"data":{', 1, true) then
    finish(status .. ' ' .. body:gsub('%s+', ' '))
  end
end

function done(summary, latency)
  local e = summary.errors
  print(('latency %f %f %d'):format(latency:percentile(50), latency:percentile(99), e.connect + e.read + e.write + e.timeout))
end
