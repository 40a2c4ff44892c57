// localStorage and sessionStorage of this document's origin.

/** @param {string} area */
function storageArea(area) {
  try {
    return area === 'session' ? sessionStorage : localStorage;
  } catch {
    throw new Refusal('not_actionable', 'this page has no storage. Open a page of the site first.');
  }
}

/** @param {{area: string, key: string | null}} request */
function getStorage({ area, key }) {
  const storage = storageArea(area);
  const keys = key === null ? Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? '').sort() : [key];
  return keys.map((name) => [name, storage.getItem(name)]).filter(([, value]) => value !== null);
}

/** @param {{area: string, key: string, value: string | null}} request */
function setStorage({ area, key, value }) {
  const storage = storageArea(area);
  try {
    if (value === null) storage.removeItem(key);
    else storage.setItem(key, value);
  } catch {
    throw new Refusal('limit_exceeded', "the site's storage is full. Remove a key first.");
  }
}
