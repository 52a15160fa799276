-- One function body to a line. Each must return, or raise, the same here and in Redis.
return "end", 'break', "(", [==[a]]b]==], "\65\066\0673\q\"\\", #"\0\0"
return 1e308 * 10, -1e308 * 10, 2^53, 1e14, 1e15, 123456789012345678, 0.1, 1/3, 1e-5, 100000000000000.5, 5e-324
return tostring(1e15), tostring(-0.5), 10 .. 20, 1e100 .. "", 2^31 .. "", 0.00001234 .. "", 99999999999999.5 .. ""
return 5 % -3, -5 % 3, 5.5 % 2, 2^-1, -2^2, 2^3^2, 10^-5, 10^22, 1 - - 1, "3" * "4", "0x10" + 0, " 5 " + 1
return tonumber(""), tonumber(" "), tonumber("1e"), tonumber("1e2"), tonumber(".5"), tonumber("5."), tonumber("0x"), tonumber("0x1p4"), tonumber("inf"), tonumber("1 2"), tonumber("0b1"), tonumber("1e999"), tonumber("1\0x")
return tonumber("zz", 36), tonumber("8", 8), tonumber("0xff", 16), tonumber(" 11 ", 2), tonumber(15, 16), tonumber(nil), tonumber({})
return tonumber()
return tonumber("1", 99)
return string.format("%5.0f %.0f %.1f %.2f %.0e %.3g %g %g %#g %10.4s| %-5d| %05d %+d %x %X %#o %c %%", 0.5, 2.5, 0.25, 1.005, 25, 1005, 1e-5, 1e20, 1, "abcdefg", 3, -42, 7, 255, 255, 8, 65)
return string.format("%q", 'a"b\\c\nd\re\0f'), string.format("%s %s", 1, 2.5), string.format("%.99f", 1e30), string.format("%d", 2^53), string.format("%d", "12"), string.format("%i", -0.5), string.format("%.3d", 5)
return string.format("%y", 1)
return string.format("%d", "x")
return string.format("%100d", 1)
return string.format("%s", {})
return string.format("%s")
return ("x"):rep(-1), ("ab"):rep(3), ("abc"):byte(1, -1), ("abc"):byte(10), string.char(), ("\255é"):upper(), ("ABC\200"):lower(), ("abc"):sub(2^40), ("abc"):sub(-100, 100), ("abc"):len()
return string.char(256)
return ("x"):rep({})
local t = {rep = string.rep} return t:rep(1)
return ("x"):nothing()
return ("a.b"):find(".", 1, true), ("abc"):find("", 10), ("abc"):find("b", -1), ("a+b"):find("+", 1, true), ("a\0b"):find("%z"), ("a]"):find("[]]"), ("a-"):find("[a-]", 2), ("^a"):gmatch("^a")()
return ("hello world"):gsub("o", {o = 1}), ("abc"):gsub("", "-"), ("abc"):gsub("%w", "%0%0", 2), ("abc"):gsub("()", "%1"), ("THE (quick) fox"):gsub("%f[%a]%a+", string.lower)
return ("abc"):gsub("b", function() return {} end)
return ("abc"):gsub("b", true)
return ("abc"):gsub("b", function() error("inside") end)
return ("abc"):gsub(".", setmetatable({}, {__index = function(_, k) return k .. k end}))
return ("a"):find(("(a?)"):rep(33))
local found = {} for k, v in ("a=1, b=2"):gmatch("(%w+)=(%w+)") do found[k] = v end return found
return {nil, 2, 3}, {1, nil, 3, nil}, {n = 1, nil}, {[1] = 1, [2] = 2, [4] = 4}, {unpack({1, nil, 3}, 1, 3)}
local t = {} for i = 1, 100 do t["key" .. i] = i end for i = 1, 100, 3 do t["key" .. i] = nil end t.more = 1 return t
local t = {} for i = 40, 1, -1 do t[i] = i end t[20] = nil return t, table.maxn(t), table.getn(t)
local t = {} t[("long"):rep(20)] = 1 t[("wide"):rep(30)] = 2 t.a = 3 t[("x"):rep(33)] = 4 t[0] = 5 t[-1] = 6 t[2^40] = 7 t[false] = 8 return t
local t = {1, 2, 3, a = 1, b = 2} for k in pairs(t) do t[k] = nil end return t, next(t)
return {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, nil, 19}
return next({}, "absent")
local t = {} t[nil] = 1
local t = {} t[0/0] = 1
return {[nil] = 1}
return rawset({}, nil, 1)
return table.insert({}, 1, 2, 3)
local t = {1} table.insert(t, 5, "x") table.insert(t, 0, "y") return t, table.remove({}), table.remove({1}, 3)
return table.concat({1, {}, 3})
return table.concat({1, 2, 3}, ",", 2), table.concat({}, "x"), table.concat({1, 2}, ",", 3, 2)
local t = {3, "a", 1} table.sort(t)
local t = {"b", "a", "C", "\200", ""} table.sort(t) return t
local t = {1, 2, 3, 4, 5} table.sort(t, function() return true end) return t
local seen = {} table.foreach({a = 1}, function(k, v) seen[k] = v end) return seen, table.foreachi({5, 6}, function(i, v) if v == 6 then return i end end)
return select("#", unpack({}, 1, 7997)), unpack({1, 2}, -1, 1)
return unpack({}, 1, 8000)
return select(0)
return select(-1, 1, 2), select(5, 1)
local function f(...) return arg end return f(1, nil, 3)
local function f(...) local x = ... return arg end return f(1)
local function f() return 1, 2 end return (f()), f(), (f() --[[ ) ]] )
local function f() return 1, 2 end return select("#", (f())), select("#", f() --[[ ) ]]), #{(f())}, #{f(), f()}
local fs = {} for i = 1, 3 do fs[i] = function() i = i + 1 return i end end return fs[1](), fs[1](), fs[2]()
local function loop(n) if n == 0 then return "done" end return loop(n - 1) end return loop(100000)
local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end return depth(15000)
local function f() return 1 + f() end return f()
local a, b = 1, 2 a, b = b, a local t = {} local i = 1 i, t[i] = i + 1, 20 return a, b, t, i
local x = 1 local x = x + 1 do local x = x * 5 end return x
local t = {n = {}} function t.n.f(a) return a end function t.n:g(a) return self == t.n, a end return t.n.f(1), t.n:g(2)
for i = "a", 2 do end
for i = 1, {} do end
for i = 1, 2, false do end
for k in 5 do end
for k in pairs(nil) do end
for k in next, 5 do end
local out = {} for a, b, c in function(_, i) if i < 2 then return i + 1, "b", "c" end end, nil, 0 do out[a] = b .. c end return out
local up = nil return (function() return up.x end)()
local t = {a = {}} return t.a.b.c
local t = {} return t[1].x
local t = {} t:m()
local t = {} return #t.x
local t = {} return -t
local t = {} return "a" .. t .. "b"
return 1 < "2"
return {} <= {}
return nil > 1
return undefined_name
undefined_name = 1
function named() end
string.x = 1
error("plain", 0)
error(12)
return (select(2, pcall(error, {code = 1})))
error()
local function f() error("blame the caller", 2) end f()
local function f() error("blame nobody", 2) end return pcall(f)
return pcall(error, "from pcall")
return xpcall(function() error("x") end, function(e) return "handled " .. e end)
return xpcall(function() return 1, 2 end, error)
return assert(false)
return assert(nil, "message")
return assert(1, 2, 3)
return pcall(redis.call, "nothing"), redis.pcall("get"), redis.pcall({})
return getmetatable("").__index == string, getmetatable(1), getmetatable(setmetatable({}, {__metatable = "hidden"}))
return setmetatable(setmetatable({}, {__metatable = 1}), {})
return setmetatable({})
return tostring(setmetatable({}, {__tostring = function() return "custom" end})), #setmetatable({1}, {__len = function() return 5 end}), tostring(cjson.null)
local t = {} setmetatable(t, {__index = t}) return t.x
local base = {} local t = setmetatable({}, {__newindex = base, __index = base}) t.x = 1 return rawget(t, "x"), t.x, base
local m = {__lt = function(a, b) return a[1] < b[1] end} local a, b = setmetatable({1}, m), setmetatable({2}, m) return a <= b, a >= b, a == b
local co = coroutine.create(function(a) local b = coroutine.yield(a + 1) error(b) end) return coroutine.status(co), select(2, coroutine.resume(co, 1)), select(2, coroutine.resume(co, "boom")), coroutine.status(co), coroutine.resume(co)
local co co = coroutine.create(function() return coroutine.status(co), coroutine.running() == co, coroutine.resume(co) end) return coroutine.running(), coroutine.resume(co)
local outer outer = coroutine.create(function() return coroutine.wrap(function() return coroutine.status(outer) end)() end) return coroutine.resume(outer)
return coroutine.wrap(function() return pcall(coroutine.yield, 1) end)()
return coroutine.yield()
local f = coroutine.wrap(function() end) f() f()
coroutine.wrap(function() error("wrapped") end)()
return coroutine.create(type)
local out = {} for v in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i) end end) do out[v] = v end return out
return loadstring("return 1 + ...")(2), loadstring("return +"), loadstring("x x", "=name")
return pcall(loadstring("error('e')")), pcall(loadstring("error('e')\n"))
return loadstring("for i = 1 do end")
return loadstring("if x then")
return loadstring("x = = 1")
return loadstring("local 1")
return loadstring("break")
return loadstring("x = }")
return loadstring("a.b:c = 1")
return loadstring("return [[a\r\nb\n\rc\rd]]")()
local parts = {"return ", "4", "2"} return load(function() return table.remove(parts, 1) end)()
return math.fmod(-5, 3), math.sqrt(2), math.log(8), math.log10(1000), math.exp(1), math.pow(2, 10), math.huge, math.pi, math.deg(1), math.rad(90), math.ldexp(1, 10), math.ldexp(1, -1074), math.atan2(1, 2), math.sin(1), math.modf(-3.5)
return {math.frexp(8)}, {math.frexp(0.3)}, {math.frexp(0)}, {math.frexp(5e-324)}, {math.modf(math.huge)}
math.randomseed(42) return math.random(), math.random(10), math.random(-5, 5)
return math.random(0)
return math.max()
return bit.tobit(2^32 + 5), bit.tobit(2.5), bit.tobit(-1.5), bit.bnot(0), bit.bswap(0x12345678), bit.tohex(255), bit.tohex(-1, -4), bit.tohex(1, 20), bit.rol(1, 33), bit.rshift(-1, 0)
return bit.band(1, "x")
return struct.pack(">I2<i4bBhHlLd f", 258, -2, -1, 200, -3, 4, -5, 2^40, 1.5, 0.1), struct.pack("!4bic3sc0x", 1, 2, "abcd", "str", "rest"), struct.size("!8bd"), struct.size("i3c5")
return struct.unpack(">I2<i3sBc0d", struct.pack(">I2<i3sBc0d", 258, -2, "str", 2, "ab", 0.25))
return struct.unpack("i", "ab")
return struct.pack("z", 1)
return struct.pack("i")
return struct.pack("c5", "a")
return struct.size("s")
return cjson.encode({a = 1, b = {1, 2, {c = "x/y\n\1\127\200"}}, d = cjson.null, e = {}, f = 0.1, g = 1e15, h = true}), cjson.encode("s"), cjson.encode(nil), cjson.encode({[1] = 1, [4] = 4}), cjson.encode({[1.5] = 1})
return cjson.encode({[1] = 1, [100] = 2})
return cjson.encode({f = type})
return cjson.encode({[true] = 1})
return cjson.encode(1/0)
return cjson.encode()
local t = {} t[1] = t return cjson.encode(t)
local json = cjson.new() json.encode_sparse_array(true) json.encode_number_precision(3) return json.encode({[100] = math.pi}), cjson.encode(math.pi), json.encode_sparse_array()
return cjson.new().encode_max_depth(0)
return cjson.decode(' {"a": [1, -2.5e3, "x", true, null], "b": {"": {}}, "u": "\\u00e9\\ud83d\\ude00\\u0000\\/\\n"} '), cjson.decode("12"), cjson.decode("[0x10, +1, 01, inf, -Infinity, 1.]")
return select(2, pcall(cjson.decode, "")), select(2, pcall(cjson.decode, "[1,]")), select(2, pcall(cjson.decode, '{"a" 1}')), select(2, pcall(cjson.decode, '"abc')), select(2, pcall(cjson.decode, '"\\x"')), select(2, pcall(cjson.decode, '"\\ud800"')), select(2, pcall(cjson.decode, "1 2")), select(2, pcall(cjson.decode, "tru")), select(2, pcall(cjson.decode, "-")), select(2, pcall(cjson.decode, "{1:2}"))
return cjson.decode(("["):rep(1001))
return cmsgpack.pack(0, 127, 128, 256, 65536, 2^32, -1, -32, -33, -129, -32769, -2^31, -2^31 - 1, 0.5, 0.1, 1/0, "", ("x"):rep(32), ("y"):rep(256), {}, {1, {a = 2}}, {[2] = 1}, true, nil, type)
return cmsgpack.unpack(cmsgpack.pack(0, 200, 70000, 2^40, -100, -40000, -2^40, 0.5, 0.1, "s", {1, nil, 3}, {a = {}}, false))
return {cmsgpack.unpack_one("\1\2\3", 1)}, {cmsgpack.unpack_limit("\1\2\3", 2, 1)}, cmsgpack.unpack("\147\1\192\3")
return cmsgpack.unpack("\146\1")
return cmsgpack.unpack("\193")
return cmsgpack.unpack_one("\1", 5)
return cmsgpack.pack()
return redis.sha1hex("abc"), redis.error_reply("x"), redis.error_reply("-CODE text\r\n"), redis.status_reply("fine"), redis.error_reply(1), _VERSION
return redis.call("echo", 0.1), redis.call("echo", 2^53), redis.call("echo", 1/3), redis.call("echo", 1e21), redis.call("echo", -1e-7), redis.call("echo", 2^63), redis.call("echo", 1/0)
local t, keys, sum = {}, {}, 0 for i = 1, 300 do keys[i] = i % 2 == 0 and {} or function() return i end t[keys[i]] = i end for i = 1, 300 do sum = sum + t[keys[i]] end return sum, t[{}], tostring(t) == tostring(t), tostring(t) == tostring(keys)
local seen = {} for i = 1, 80 do local t = cjson.decode(i % 5 == 0 and '{"id":1,"b":2,"c":3,"d":4,"zz":5}' or '{"id":' .. i .. ',"x":{"k":1,"k":2},"y":null,"w":[],"zz":"\\n"}') t["new" .. i % 3], t.y = i, nil seen[i] = cjson.encode(t) end return table.concat(seen)
return tonumber("1."), tonumber("0.1") == 0.1, tonumber("."), tonumber("1.2.3"), tonumber("1.5e2"), tonumber(".5"), tonumber("99.0100000000001") == 99.0100000000001, tonumber("12345678901234567.5"), -"2.50"
return select(2, loadstring("\27Lua")), select(2, loadstring("return [[a")), select(2, pcall(string.dump, 1)), cmsgpack._NAME, cmsgpack._VERSION
local call, r, later = redis.call, redis, type local pcall, echo = r.pcall, call later = tostring call("set", "k", 1) return echo("get", "k"), pcall("nope").err, later(1), echo("lpush", "k")
local floor, x = math.floor, math.pi local function f(v) return floor(v), x end local function g(v) return f(v) end local function h() return 1 end h = g return h(2.5), g(1.5), g({})
local seen = {} for i = 1, 60 do seen[i] = cjson.encode(cmsgpack.unpack(cmsgpack.pack(i % 7 == 0 and {a = 1, [2] = 3} or {id = i, name = "x", at = {k = i}, z = false}))) end return table.concat(seen), cmsgpack.unpack("\130\161a\192\161b\1"), pcall(cmsgpack.unpack, "\130\192\1\193")
local said = {} for i, text in ipairs{"f(,1)", "(f) --[[ ]] ( , 1)", "a:b(,1)", "return ,1", "return 1..2", "return 1...2", "if 1then end", "return 1e1x", "return 0x1 ..2, 1e1 ..2, (f)(1), f'', 1.", "return 0xfg"} do said[i] = select(2, loadstring(text)) or true end return said
local t = {} for b = -13, 13 do for e = -5, 5 do t[#t + 1] = string.format("%.17g", b ^ e) end end return table.concat(t, " ")
return select(2, loadstring("x =", "@" .. ("n"):rep(90))), select(2, loadstring(("y"):rep(90) .. " =")), select(2, pcall(loadstring("error('e')", "@" .. ("n"):rep(90)))), select(2, loadstring("=", "=" .. ("n"):rep(90)))
local n = 0 local t = setmetatable({}, {__index = function(t, k) n = n + 1 return t[k] end}) return select(2, pcall(function() return t.x end)), n
local c = cjson.new() c.decode_array_with_array_mt(true) local t = c.decode('{"a":[],"b":[[],{}]}') return c.encode(t.a), cjson.encode(t.b), getmetatable(t), getmetatable(t.a).__is_cjson_array, cjson.encode(cjson.decode("[]"))
local c = cjson.new() c.decode_array_with_array_mt("on") getmetatable(c.decode("[1]")).x = 1
return cjson.encode(setmetatable({1, 2, x = 3}, {__is_cjson_array = 0})), cjson.encode(setmetatable({}, {__is_cjson_array = false})), cjson.decode_array_with_array_mt()
