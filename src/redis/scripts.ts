import { hash } from 'node:crypto';

export interface Script {
  readonly lua: string;
  readonly sha: string;
}

// None has a `#!lua` line: a full Redis refuses those outright, and deletes must still get through.
function script(lua: string): Script {
  return { lua, sha: hash('sha1', lua) };
}

/** `meta` is JSON: the cursor, a random stamp, and for each table the batch that last reset it. */
const READ_META = `
  local readable, meta = pcall(function() return cjson.decode(redis.call('GET', KEYS[1])) end)
  if not (readable and type(meta) == 'table' and type(meta.cursor) == 'number'
    and type(meta.stamp) == 'string' and type(meta.resets) == 'table') then meta = nil end`;

/**
 * KEYS: meta, then an entry and its lock for each key. ARGV: cursor, table, shape, token, lock ms, then each
 * key's rejected version. Replies with the cursor, the stamp, and for each key a value, 1 (won) or 0 (busy).
 */
export const CLAIM = script(`${READ_META}
  if not meta then return {-1, ''} end
  if meta.cursor < tonumber(ARGV[1]) then return {meta.cursor, ''} end
  local stamp = meta.stamp .. '.' .. (meta.resets[ARGV[2]] or '0')
  local head = stamp .. '|' .. ARGV[3] .. '|'
  local reply = {meta.cursor, stamp}
  for i = 1, #ARGV - 5 do
    local rejected, lock = ARGV[i + 5], KEYS[2 * i + 1]
    local value = rejected ~= 'any' and redis.pcall('GET', KEYS[2 * i])
    local version = type(value) == 'string' and string.sub(value, 1, #head) == head
      and string.match(value, '^(%d+)|', #head + 1)
    if version and version ~= rejected then
      reply[i + 2] = value
    elseif redis.call('SET', lock, ARGV[4], 'NX', 'PX', ARGV[5]) then
      reply[i + 2] = 1
    else
      local left = redis.call('PTTL', lock)
      -- No lock of ours outlives its term, so this key is something else and must not be waited for.
      if left < 0 or left > tonumber(ARGV[5]) then redis.call('PEXPIRE', lock, 1) end
      reply[i + 2] = 0
    end
  end
  return reply`);

/** KEYS: locks. ARGV: token, lock ms. */
export const RENEW = script(`
  for i = 1, #KEYS do
    if redis.pcall('GET', KEYS[i]) == ARGV[1] then redis.call('PEXPIRE', KEYS[i], ARGV[2]) end
  end`);

/** KEYS: an entry and its lock for each key. ARGV: token, then a value (empty for none) and its ms for each key. */
export const FILL = script(`
  for i = 2, #KEYS, 2 do
    if redis.pcall('GET', KEYS[i]) == ARGV[1] then
      if ARGV[i] ~= '' then redis.call('SET', KEYS[i - 1], ARGV[i], 'PX', ARGV[i + 1]) end
      redis.call('DEL', KEYS[i])
    end
  end`);

/**
 * KEYS: meta, then the keys to delete, batch after batch. ARGV: one JSON list of [number, key count, resets].
 * A script that fails is not rolled back, so the cursor moves last.
 */
export const APPLY = script(`${READ_META}
  if not meta then return -1 end
  local first = 2
  for _, batch in ipairs(cjson.decode(ARGV[1])) do
    local last = first + batch[2] - 1
    if batch[1] == meta.cursor + 1 then
      for i = first, last, 1000 do redis.call('DEL', unpack(KEYS, i, math.min(i + 999, last))) end
      for _, name in ipairs(batch[3]) do meta.resets[name] = string.format('%d', batch[1]) end
      meta.cursor = batch[1]
    end
    first = last + 1
  end
  redis.call('SET', KEYS[1], cjson.encode(meta))
  return meta.cursor`);

/** KEYS: meta. ARGV: cursor, stamp. */
export const RESTART = script(`${READ_META}
  local cursor = tonumber(ARGV[1])
  if meta and meta.cursor >= cursor then return meta.cursor end
  redis.call('SET', KEYS[1], cjson.encode({cursor = cursor, stamp = ARGV[2], resets = {}}))
  return cursor`);
