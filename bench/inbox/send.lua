-- For wrk: sends each signed event once. Arguments: a file with each request's headers on a line, the body's file, the
-- number of sources, and the events a second or 0.
local ffi = require("ffi")
ffi.cdef("int clock_gettime(int clock, long time[2]);")

local heads, body, sources, sent = {}, nil, 1, 0

local function milliseconds()
  local time, monotonic = ffi.new("long[2]"), 1
  ffi.C.clock_gettime(monotonic, time)
  return tonumber(time[0]) * 1e3 + tonumber(time[1]) / 1e6
end

local function steady(rate)
  local due
  return function()
    due = (due or milliseconds()) + 1e3 / rate
    return math.max(0, math.floor(due - milliseconds()))
  end
end

function init(args)
  for line in io.lines(args[1]) do
    heads[#heads + 1] = line:gsub("|", "\r\n")
  end
  body = io.open(args[2]):read("*a")
  sources = tonumber(args[3])
  if args[4] ~= "0" then
    delay = steady(tonumber(args[4]))
  end
end

function request()
  sent = sent % #heads + 1
  return "POST /s" .. sent % sources .. " HTTP/1.1\r\n" .. heads[sent] .. body
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"answers": %d, "errors": %d, "seconds": %f, "p99_ms": %f}\n', summary.requests,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout, summary.duration / 1e6,
    latency:percentile(99) / 1e3))
end
