// Part of the hooks. An agent cannot see or close the browser's own windows, so while it acts, a page
// that asks for one gets an answer at once.

/**
 * @param {() => boolean} isActing
 * @param {(what: string) => void} tell
 */
function answerForWindows(isActing, tell) {
  const page = /** @type {any} */ (window);

  /**
   * @param {any} owner
   * @param {string} name
   * @param {string} what One of ASKED in happenings.js.
   * @param {(self: any, args: any[], original: Function) => unknown} instead
   */
  function replace(owner, name, what, instead, always = false) {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        if (!always && !isActing()) return Reflect.apply(original, self, args);
        tell(what);
        return instead(self, args, original);
      },
    });
  }

  const cancelled = () => Promise.reject(new DOMException('The user aborted a request.', 'AbortError'));
  const asItIs = (/** @type {any} */ self, /** @type {any[]} */ args, /** @type {Function} */ original) => Reflect.apply(original, self, args);

  // Also as a page loads, and for a person: neither the live view nor a pod has a printer.
  replace(window, 'print', 'print', () => {
    dispatchEvent(new Event('beforeprint'));
    dispatchEvent(new Event('afterprint'));
  }, true);
  replace(page.Clipboard?.prototype, 'writeText', 'copy', asItIs);
  replace(page.Clipboard?.prototype, 'write', 'copy', asItIs);
  replace(HTMLSelectElement.prototype, 'showPicker', 'picker', () => {});
  replace(HTMLInputElement.prototype, 'showPicker', 'picker', (self, args, original) => self.type === 'file' ? asItIs(self, args, original) : undefined);
  replace(window, 'showDirectoryPicker', 'window', cancelled);
  replace(Navigator.prototype, 'share', 'window', cancelled);
  replace(page.EyeDropper?.prototype, 'open', 'window', cancelled);
  replace(page.MediaDevices?.prototype, 'getDisplayMedia', 'window', cancelled);
  for (const kind of ['USB', 'HID', 'Bluetooth']) replace(page[kind]?.prototype, 'requestDevice', 'window', cancelled);
  replace(page.Serial?.prototype, 'requestPort', 'window', cancelled);
  for (const name of ['get', 'create']) {
    replace(page.CredentialsContainer?.prototype, name, '', (self, args, original) => {
      if (!args[0]?.publicKey || args[0].mediation === 'conditional') return asItIs(self, args, original);
      tell('passkey');
      return Promise.reject(new DOMException('The operation was not allowed.', 'NotAllowedError'));
    });
  }

  /** What is written to it is downloaded. @param {File} file */
  const handleOf = (file) => ({
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    queryPermission: async () => 'granted',
    requestPermission: async () => 'granted',
    async createWritable() {
      /** @type {BlobPart[]} */
      const parts = [];
      const write = async (/** @type {any} */ part) => void parts.push(part?.type === 'write' ? part.data : part);
      const close = () => Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(parts)), download: file.name }).click();
      return Object.assign(new WritableStream({ write, close }), { write });
    },
  });
  replace(window, 'showSaveFilePicker', '', async (_self, [options]) => handleOf(new File([], options?.suggestedName ?? 'download')));
  replace(window, 'showOpenFilePicker', '', (_self, [options]) => new Promise((resolve) => {
    const input = Object.assign(document.createElement('input'), { type: 'file', multiple: Boolean(options?.multiple) });
    input.onchange = input.oncancel = () => resolve(input.files?.length ? [...input.files].map(handleOf) : cancelled());
    input.click();
  }));
}
