// Reading and writing whole IndexedDB databases.

/** @typedef {{keyPath?: string, keyPathArray?: string[]}} SavedPath */
/** @typedef {SavedPath & {name: string, multiEntry: boolean, unique: boolean}} SavedIndex */
/**
 * @typedef {SavedPath & {name: string, autoIncrement: boolean, indexes: SavedIndex[],
 *   records: Record<string, unknown>[]}} SavedStore
 */
/** @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase */
/**
 * @typedef {object} Reading
 * @property {number} room How many more bytes may be saved.
 * @property {Set<string>} unsavable
 * @property {(() => Promise<void>)[]} later
 */

/** Records are read so many at a time, so that a huge store is given up early. */
const RECORDS_AT_ONCE = 100;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBObjectStore | IDBIndex} keyed @returns {SavedPath} */
function savedPath({ keyPath }) {
  return Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
}

/** @param {string} name @param {Reading} reading @returns {Promise<SavedDatabase>} */
async function readDatabase(name, reading) {
  const opening = indexedDB.open(name);
  // A page has just deleted it, and opening would make it anew.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await resultOf(opening);
  database.onversionchange = () => database.close();
  try {
    const [names, stores] = [[...database.objectStoreNames], /** @type {SavedStore[]} */ ([])];
    if (names.length) {
      const transaction = database.transaction(names);
      for (const name of names) stores.push(await readStore(transaction.objectStore(name), reading));
    }
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @param {IDBObjectStore} store @param {Reading} reading @returns {Promise<SavedStore>} */
async function readStore(store, reading) {
  const indexes = [...store.indexNames].map((name) => {
    const index = store.index(name);
    return { name, ...savedPath(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const records = [];
  /** @type {IDBKeyRange | null} */
  let range = null;
  do {
    /** @type {IDBValidKey[]} */
    const keys = await resultOf(store.getAllKeys(range, RECORDS_AT_ONCE));
    const values = await resultOf(store.getAll(range, RECORDS_AT_ONCE));
    for (const [at, value] of values.entries()) {
      const parts = store.keyPath === null ? { key: keys[at], value } : { value };
      records.push(...savedRecord(parts, reading));
    }
    range = keys.length < RECORDS_AT_ONCE ? null : IDBKeyRange.lowerBound(keys.at(-1), true);
  } while (range);
  const { name, autoIncrement } = store;
  return { name, autoIncrement, ...savedPath(store), records, indexes };
}

/**
 * The record, or none: a page could not use one with a part missing.
 * @param {object} parts @param {Reading} reading
 */
function savedRecord(parts, reading) {
  /** @type {Record<string, unknown>} */
  const record = {};
  for (const [part, value] of Object.entries(parts)) {
    const encoder = new Encoder();
    try {
      const encoded = encoder.encode(value);
      if (encoder.isPlain) record[part] = value;
      else record[`${part}Encoded`] = encoded;
    } catch (error) {
      if (!(error instanceof Unsavable)) throw error;
      reading.unsavable.add(error.message);
      return [];
    }
    reading.later.push(...encoder.later);
    reading.room -= encoder.laterBytes;
  }
  reading.room -= JSON.stringify(record).length;
  if (reading.room < 0) throw new DOMException("", "TooLarge");
  return [record];
}

/** @param {Record<string, unknown>} record @param {string} part @returns {Promise<any>} */
async function partOf(record, part) {
  return part in record ? record[part] : decode(record[`${part}Encoded`]);
}

/** @param {SavedDatabase} saved */
async function writeDatabase({ name, version, stores }) {
  /** Decoding waits, which a transaction cannot. @type {[unknown, IDBValidKey][][]} */
  const contents = [];
  for (const { records } of stores) {
    const decoding = records.map((it) => Promise.all([partOf(it, "value"), partOf(it, "key")]));
    contents.push(await Promise.all(decoding));
  }
  // An earlier attempt may have left it.
  await resultOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [at, saved] of stores.entries()) {
      const keyPath = saved.keyPathArray ?? saved.keyPath;
      const { autoIncrement } = saved;
      const store = opening.result.createObjectStore(saved.name, { keyPath, autoIncrement });
      for (const index of saved.indexes) {
        store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      }
      for (const [value, key] of contents[at]) store.put(value, key);
    }
  };
  (await resultOf(opening)).close();
}
