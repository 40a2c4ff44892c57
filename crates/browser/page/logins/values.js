// What IndexedDB holds, as JSON, in the encoding of Playwright's storage state. `blob`, `key`,
// `view` and `boxed` are ours: Playwright saves none of these.

const MAX_DEPTH = 200;
/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** Its message says what the value is. */
class Unsavable extends Error {}

/** @param {ArrayBuffer | ArrayBufferView} data */
function toBase64(data) {
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return btoa(binary);
}

/** @param {string} text */
function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
}

/** Encodes one value. It cannot wait, or the transaction would end. */
class Encoder {
  /** Whether plain JSON would hold the value too. */
  isPlain = true;
  /** What completes the encoding. @type {(() => Promise<void>)[]} */
  later = [];
  /** The size of what `later` adds. */
  laterBytes = 0;
  /** @type {Map<object, number>} */
  #numbers = new Map();

  /** @param {any} value @returns {unknown} */
  encode(value, depth = 0) {
    if (depth > MAX_DEPTH) throw new Unsavable(`a value nested over ${MAX_DEPTH} levels`);
    if (value === null) return { v: "null" };
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (Number.isFinite(value) && !Object.is(value, -0)) return value;
    const container = this.#numbers.has(value) ? undefined : this.#container(value);
    if (!container) {
      this.isPlain = false;
      return this.#leaf(value);
    }
    this.#numbers.set(value, this.#numbers.size + 1);
    const [tag, members] = container;
    this.isPlain &&= tag === "a" || tag === "o";
    return [tag, ...members.map((member) => this.encode(member, depth + 1))];
  }

  /** @param {any} value @returns {[string, unknown[]] | undefined} */
  #container(value) {
    if (Array.isArray(value)) return ["a", Array.from(value)];
    if (value instanceof Map) return ["m", [...value].flat()];
    if (value instanceof Set) return ["s", [...value]];
    const isObject = typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype;
    return isObject ? ["o", Object.entries(value).flat()] : undefined;
  }

  /** @param {any} value @returns {unknown} */
  #leaf(value) {
    if (this.#numbers.has(value)) return { ref: this.#numbers.get(value) };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return { v: Object.is(value, -0) ? "-0" : String(value) };
    if (value instanceof Date) return { d: value.toJSON() };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
    if (value instanceof ArrayBuffer) return { ab: { b: toBase64(value) } };
    if (value instanceof DataView) return { view: toBase64(value) };
    if (value instanceof Blob) return { blob: this.#blob(value) };
    if ([String, Number, Boolean].some((type) => value instanceof type)) {
      return { boxed: this.encode(value.valueOf()) };
    }
    const kind = Object.keys(TYPED_ARRAYS).find((name) => value instanceof TYPED_ARRAYS[name]);
    if (kind) return { ta: { b: toBase64(value), k: kind } };
    const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (type === "CryptoKey") return { key: this.#key(value) };
    throw new Unsavable(`a ${type}`);
  }

  /** @param {Blob} blob */
  #blob(blob) {
    const file = blob instanceof File ? { name: blob.name, lastModified: blob.lastModified } : {};
    const saved = { bytes: "", type: blob.type, ...file };
    this.laterBytes += blob.size;
    this.later.push(async () => void (saved.bytes = toBase64(await blob.arrayBuffer())));
    return saved;
  }

  /** @param {CryptoKey} key */
  #key(key) {
    if (!key.extractable) throw new Unsavable("a non-extractable CryptoKey");
    const { name, hash, namedCurve } = /** @type {any} */ (key.algorithm);
    const saved = { jwk: {}, algorithm: { name, hash, namedCurve }, usages: key.usages };
    this.later.push(async () => void (saved.jwk = await crypto.subtle.exportKey("jwk", key)));
    return saved;
  }
}

/**
 * Also reads the containers of older Playwright versions: `{a, id}` and `{o, id}`.
 * @param {any} saved @param {unknown[]} containers @returns {Promise<unknown>}
 */
async function decode(saved, containers = []) {
  if (typeof saved !== "object" || saved === null) return saved;
  if (saved.a) return decode(["a", ...saved.a], containers);
  if (saved.o) {
    const members = saved.o.flatMap((/** @type {any} */ { k, v }) => [k, v]);
    return decode(["o", ...members], containers);
  }
  if (!Array.isArray(saved)) return decodeLeaf(saved, containers);
  const tag = saved[0];
  /** @type {any} */
  const made = tag === "a" ? [] : tag === "m" ? new Map() : tag === "s" ? new Set() : {};
  containers.push(made);
  for (let at = 1; at < saved.length; at++) {
    /** @type {any} */
    const member = await decode(saved[at], containers);
    if (tag === "a") made.push(member);
    else if (tag === "s") made.add(member);
    else {
      const value = await decode(saved[++at], containers);
      if (tag === "m") made.set(member, value);
      // Assigning would take `__proto__` for the prototype.
      else Object.defineProperty(made, member, { value, enumerable: true, configurable: true });
    }
  }
  return made;
}

/** @param {any} saved @param {unknown[]} containers */
async function decodeLeaf(saved, containers) {
  const [kind, value] = Object.entries(saved)[0] ?? [];
  switch (kind) {
    case "ref":
      return containers[value - 1];
    case "v":
      return value === "undefined" ? undefined : value === "null" ? null : Number(value);
    case "bi":
      return BigInt(value);
    case "d":
      return new Date(value ?? NaN);
    case "r":
      return new RegExp(value.p, value.f);
    case "e":
      return Object.assign(new Error(value.m), { name: value.n, stack: value.s });
    case "ab":
      return fromBase64(value.b);
    case "ta":
      return new TYPED_ARRAYS[value.k](fromBase64(value.b));
    case "view":
      return new DataView(fromBase64(value));
    case "boxed":
      return Object(await decode(value));
    case "blob": {
      const parts = [fromBase64(value.bytes)];
      return "name" in value ? new File(parts, value.name, value) : new Blob(parts, value);
    }
    case "key":
      return crypto.subtle.importKey("jwk", value.jwk, value.algorithm, true, value.usages);
    default:
      throw new DOMException("", "EncodingError");
  }
}
