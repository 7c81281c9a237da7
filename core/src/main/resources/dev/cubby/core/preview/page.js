// Cubby adds this to previewed pages. It reports their console, errors and failed requests, and
// runs scenes. It must never break a page, so it keeps its own references and throws nothing.
(() => {
  const SCENE = Symbol.for("cubby.scene");
  const MAX_QUEUED = 500;
  const MAX_BATCH_CHARACTERS = 20_000;
  const MAX_TEXT = 4000;
  const MAX_VALUE_CHARACTERS = 30_000;
  const TOO_LARGE = "The value is too large: over 30,000 characters of JSON. Return a part of it.";

  document.currentScript?.remove(); // Frameworks compare the page with what their server rendered.
  if (SCENE in window) return;

  /** @typedef {{ level: string, message: string, stack?: string, url: string }} Entry */
  /** @typedef {() => unknown} Code */

  const { stringify, parse } = JSON;
  const later = setTimeout.bind(window);
  const Socket = WebSocket;
  const base = `${location.origin}/__cubby/`;
  const trusted = trustedTypes();
  /** @type {Entry[]} */
  const queue = [];
  /** @type {Map<string, (code: Code | Error) => void>} */
  const loading = new Map();
  /** @type {WebSocket | undefined} */
  let socket;
  let openedAt = performance.timeOrigin;
  let retryMs = 500;
  let flushing = false;
  let leaving = false;
  let describing = false;
  /** @type {boolean | undefined} */
  let mayEval;

  /** @returns {{ createScriptURL(url: string): string }} */
  function trustedTypes() {
    const rules = { createScriptURL: (/** @type {string} */ url) => url };
    try {
      return Reflect.get(window, "trustedTypes").createPolicy("cubby", rules);
    } catch {
      return rules;
    }
  }

  // Describing values

  /** JSON for any value, with what JSON lacks put in words. @param {unknown} value */
  function json(value) {
    /** @type {unknown[]} */
    const parents = [];
    let budget = MAX_VALUE_CHARACTERS;
    return stringify(value, function (/** @type {string} */ _, /** @type {unknown} */ part) {
      parents.length = parents.indexOf(this) + 1;
      if (budget-- < 0) throw new RangeError(TOO_LARGE);
      if (typeof part === "bigint" || typeof part === "symbol") return part.toString();
      if (typeof part === "function") return `[function ${part.name}]`;
      if (typeof part !== "object" || part === null) return part;
      if (parents.includes(part)) return "[circular]";
      if (part instanceof Error) return String(part);
      if (part instanceof Element) return part.outerHTML.slice(0, 500);
      const listed = part instanceof Map || part instanceof Set || part instanceof NodeList;
      const plain = listed || part instanceof HTMLCollection ? [...part] : part;
      parents.push(part, plain);
      return plain;
    });
  }

  /** @param {unknown} value */
  function text(value) {
    try {
      const plain = typeof value !== "object" || value instanceof Error;
      return String(plain ? value : json(value));
    } catch {
      return "[unreadable]"; // Such as a revoked proxy.
    }
  }

  /** What a console would print. @param {unknown[]} values */
  function format([...values]) {
    const first = values.shift();
    const start =
      typeof first === "string"
        ? first.replace(/%[sdifoOc]/g, (mark) => {
            if (values.length === 0) return mark;
            const value = values.shift();
            return mark === "%c" ? "" : text(value);
          })
        : text(first);
    return [start, ...values.map(text)].join(" ");
  }

  /** @param {unknown} value @returns {value is Error} */
  function isError(value) {
    try {
      return value instanceof Error && typeof value.stack === "string";
    } catch {
      return false;
    }
  }

  /** The frames of an error, and its causes, without Cubby's own. @param {unknown} error @returns {string} */
  function frames(error, depth = 3) {
    const lines = isError(error) ? String(error.stack).split("\n") : [];
    const own = lines.filter((line) => /^\s+at |@.*:\d+$/.test(line) && !line.includes(base));
    const cause = isError(error) && depth > 0 ? error.cause : undefined;
    if (cause !== undefined) own.push(`Caused by: ${text(cause)}`, frames(cause, depth - 1));
    return own.join("\n");
  }

  // Reporting

  /** @param {string} level @param {string} message */
  function report(level, message, stack = "") {
    if (queue.length === MAX_QUEUED) {
      const chatter = queue.findIndex((entry) => entry.level !== "error");
      queue.splice(Math.max(chatter, 0), 1);
    }
    const url = location.href.slice(0, 500);
    queue.push({ level, message: message.slice(0, MAX_TEXT), stack: stack.slice(0, 8000), url });
    if (!flushing) later(flush, 20);
    flushing = true;
  }

  function takeBatch() {
    let size = 0;
    const end = queue.findIndex((entry, at) => {
      size += stringify(entry).length;
      return at > 0 && size > MAX_BATCH_CHARACTERS;
    });
    return stringify({ entries: queue.splice(0, end < 0 ? queue.length : end) });
  }

  function flush() {
    flushing = false;
    while (queue.length > 0 && socket?.readyState === Socket.OPEN) socket.send(takeBatch());
  }

  for (const method of /** @type {const} */ (["debug", "log", "info", "warn", "error"])) {
    const original = console[method];
    console[method] = (...values) => {
      original.apply(console, values);
      if (describing) return; // A getter may log.
      describing = true;
      const error = values.find(isError) ?? new Error();
      report(method, format(values), method === "error" ? frames(error) : "");
      describing = false;
    };
  }

  const originalAssert = console.assert;
  console.assert = (holds, ...values) => {
    originalAssert.call(console, holds, ...values);
    if (!holds) report("error", format(["Assertion failed:", ...values]), frames(new Error()));
  };

  addEventListener(
    "error",
    (/** @type {Event} */ event) => {
      if (event instanceof ErrorEvent) {
        const scene = event.filename.startsWith(base) && [...loading.values()].at(-1);
        if (scene) return hide(event, () => scene(new SyntaxError(event.message)));
        const place = `    at ${event.filename}:${event.lineno}:${event.colno}`;
        report("error", event.message, frames(event.error) || (event.filename ? place : ""));
      } else if (event.target instanceof Element) {
        const url = event.target.getAttribute("src") ?? event.target.getAttribute("href");
        report("error", `Failed to load <${event.target.localName}> ${url}`);
      }
    },
    true,
  );

  addEventListener("unhandledrejection", ({ reason }) => {
    report("error", `Uncaught (in promise) ${text(reason)}`, frames(reason));
  });

  addEventListener(
    "securitypolicyviolation",
    (event) => {
      if (event.sourceFile.startsWith(base)) return hide(event, () => {});
      const level = event.disposition === "enforce" ? "error" : "warn";
      report(level, `Content-Security-Policy ${event.effectiveDirective}: ${event.blockedURI}`);
    },
    true,
  );

  /** Keeps from the page an event that a scene caused. @param {Event} event @param {Code} then */
  function hide(event, then) {
    event.stopImmediatePropagation();
    event.preventDefault();
    then();
  }

  /** @param {string} method @param {string} url @param {string} outcome @param {Error} caller */
  function reportRequest(method, url, outcome, caller) {
    const path = url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url;
    if (leaving) return; // Leaving a page fails all its requests.
    report("error", `${method.toUpperCase()} ${path} failed: ${outcome}`, frames(caller));
  }

  const originalFetch = window.fetch;
  window.fetch = function (input, init) {
    const caller = new Error();
    const request = input instanceof Request ? input : { method: "GET", url: String(input) };
    const method = init?.method ?? request.method;
    return originalFetch.call(this, input, init).then(
      (response) => {
        const { status } = response;
        if (status >= 400) reportRequest(method, request.url, `status ${status}`, caller);
        return response;
      },
      (error) => {
        if (error?.name !== "AbortError") reportRequest(method, request.url, text(error), caller);
        throw error;
      },
    );
  };

  /** @type {WeakMap<XMLHttpRequest, { method: string, url: string, caller: Error }>} */
  const requests = new WeakMap();
  const originalOpen = XMLHttpRequest.prototype.open;
  /** @this {XMLHttpRequest} @param {string} method @param {string | URL} url @param {unknown[]} rest */
  XMLHttpRequest.prototype.open = function (method, url, ...rest) {
    if (!requests.has(this)) {
      for (const type of ["load", "error", "timeout"]) {
        this.addEventListener(type, () => {
          const last = requests.get(this);
          if (!last || (type === "load" && this.status < 400)) return;
          const outcome = type === "load" ? `status ${this.status}` : type;
          reportRequest(last.method, last.url, outcome, last.caller);
        });
      }
    }
    requests.set(this, { method, url: String(url), caller: new Error() });
    Reflect.apply(originalOpen, this, [method, url, ...rest]);
  };

  // Scenes

  /** @type {(js: string) => unknown} */
  const evaluate = Reflect.get(window, "eval");

  /** A scene's script calls this, where the page's policy forbids eval. */
  Object.defineProperty(window, SCENE, {
    value: (/** @type {string} */ id, /** @type {Code} */ code) => loading.get(id)?.(code),
  });

  /** @param {string} id @param {string} form @returns {Promise<Code | Error>} */
  function load(id, form) {
    const script = document.createElement("script");
    return new Promise((resolve) => {
      loading.set(id, resolve);
      script.onerror = () => resolve(new Error("The page's policy refused the scene's script."));
      script.src = trusted.createScriptURL(`${base}scene/${form}/${id}`);
      document.documentElement.append(script);
    }).finally(() => {
      loading.delete(id);
      script.remove();
    });
  }

  /** @param {string} js */
  function attempt(js) {
    try {
      return evaluate(js);
    } catch (error) {
      return error;
    }
  }

  /**
   * Reads it as an expression; else as a script, whose last value counts; else as a function's body.
   * @param {string} id @param {string} js @returns {Promise<unknown>}
   */
  async function compile(id, js) {
    mayEval ??= attempt("true") === true;
    if (!mayEval) {
      const expression = await load(id, "expression");
      return expression instanceof SyntaxError ? load(id, "body") : expression;
    }
    const expression = attempt(`async () => (${js.replace(/;$/, "")}\n)`);
    if (typeof expression === "function") return expression;
    if (attempt(`throw 0; ${js}`) === 0) return () => evaluate(js);
    return attempt(`async () => {${js}\n}`);
  }

  /** @param {{ id: string, js: string }} scene */
  async function run({ id, js }) {
    /** @type {{ value?: string, error?: string }} */
    let outcome;
    try {
      const code = await compile(id, js);
      if (typeof code !== "function") throw code;
      const value = json(await code());
      if (value?.length > MAX_VALUE_CHARACTERS) throw new RangeError(TOO_LARGE);
      outcome = { value };
    } catch (error) {
      outcome = { error: text(error).slice(0, MAX_TEXT) };
    }
    flush();
    socket?.send(stringify({ scene: id, url: location.href.slice(0, 500), ...outcome }));
  }

  // A review's page, which frames this one, may ask for a picture. Only its key gets that script.
  addEventListener("message", ({ source, data, ports: [reply] }) => {
    if (source !== parent || data !== "cubby.capture" || !reply) return;
    const request = { reply, fetch: originalFetch.bind(window) };
    const script = Object.assign(document.createElement("script"), request);
    script.onload = () => script.remove();
    script.onerror = () => reply.postMessage({ error: "The page refused the script for that." });
    script.src = trusted.createScriptURL(`${base}capture.js`);
    document.documentElement.append(script);
  });

  // The connection

  function isOwnFrame() {
    try {
      return parent !== window && parent.location.origin === location.origin;
    } catch {
      return false;
    }
  }

  function connect() {
    const age = isOwnFrame() ? "" : `?age=${Math.max(0, Math.round(Date.now() - openedAt))}`;
    const own = new Socket(`${base.replace(/^http/, "ws")}socket${age}`);
    socket = own;
    own.onopen = flush;
    own.onmessage = ({ data }) => {
      retryMs = 500;
      if (data === "") own.send("{}");
      else run(parse(data));
    };
    own.onclose = () => {
      retryMs = Math.min(retryMs * 2, 60_000);
      later(() => socket === own && connect(), retryMs);
    };
  }

  addEventListener("beforeunload", () => {
    leaving = true;
    later(() => {
      leaving = false;
    }, 1000);
  });
  addEventListener("pagehide", () => {
    flush();
    if (queue.length > 0) navigator.sendBeacon(`${base}report`, takeBatch());
    socket?.close();
    socket = undefined;
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    openedAt = Date.now();
    connect();
  });
  connect();
})();
