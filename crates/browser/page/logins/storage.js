// Reading and writing all that one origin has stored.

/** @typedef {{name: string, value: string}} SavedItem */
/**
 * @typedef {{localStorage?: SavedItem[], sessionStorage?: SavedItem[], indexedDB?: SavedDatabase[]}}
 *   SavedOrigin
 */

/** @param {Storage} area @returns {SavedItem[]} */
function itemsOf(area) {
  const names = Array.from({ length: area.length }, (_, at) => area.key(at) ?? "");
  return names.sort().map((name) => ({ name, value: area.getItem(name) ?? "" }));
}

/** @type {Record<string, (request: any) => unknown>} */
const TASKS = {
  readSession: () => itemsOf(sessionStorage),

  /** @param {number} room */
  async readLasting(room) {
    /** @type {Reading} */
    const reading = { room, unsavable: new Set(), later: [] };
    const databases = [];
    for (const { name = "" } of await indexedDB.databases()) {
      databases.push(await readDatabase(name, reading));
    }
    for (const complete of reading.later) await complete();
    const saved = { origin, localStorage: itemsOf(localStorage), indexedDB: databases };
    return { saved, unsavable: [...reading.unsavable] };
  },

  /** @param {SavedOrigin} saved */
  async write(saved) {
    for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
    for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
    for (const database of saved.indexedDB ?? []) await writeDatabase(database);
    return null;
  },
};

/**
 * JSON text both ways, since CDP would lose half of a surrogate pair. Of an error only the name
 * comes back: its message may quote a value.
 * @param {string} task @param {string} request
 */
async function runTask(task, request) {
  try {
    return { json: JSON.stringify(await TASKS[task](JSON.parse(request))) };
  } catch (error) {
    return { error: /** @type {Error} */ (error)?.name ?? "Error" };
  }
}
