// @ts-check
// Turns QuickJS's globals into CloudFront's. Evaluates to a function that `host.rs` calls once.

/**
 * @typedef {object} Store
 * @property {string} id
 * @property {string} creationDateTime
 * @property {string} lastUpdatedDateTime
 * @property {number} keyCount
 * @property {(key: string) => string | undefined} get
 *
 * @typedef {object} Host
 * @property {boolean} modern Whether this is runtime 2.0.
 * @property {number} now
 * @property {(algorithm: string, data: number[]) => number[] | undefined} hash
 * @property {(bytes: number[], encoding: string) => string | undefined} encode
 * @property {(text: string, encoding: string) => number[] | undefined} decode
 * @property {(line: string) => void} log
 * @property {Store} [store]
 *
 * @typedef {string | ArrayLike<number> | ArrayBuffer} Data
 */

(function (/** @type {Host} */ host) {
  const globals = /** @type {Record<string, any>} */ (globalThis);
  const { parse, stringify } = JSON;

  /** @type {(message: string) => never} */
  const refuse = (message) => {
    throw new TypeError(message);
  };

  /** @type {(data: Data, encoding?: string) => number[]} */
  const toBytes = (data, encoding = "utf8") =>
    typeof data === "string"
      ? (host.decode(data, encoding) ?? refuse(`Unknown encoding: "${encoding}"`))
      : Array.from(new Uint8Array(/** @type {ArrayBuffer} */ (data)));

  /** @type {(bytes: ArrayLike<number>, encoding?: string) => string} */
  const toText = (bytes, encoding = "utf8") =>
    host.encode(Array.from(bytes), encoding) ?? refuse(`Unknown encoding: "${encoding}"`);

  /** @type {(data: Data, encoding?: string) => Buffer} */
  const toBuffer = (data, encoding) => new Buffer(toBytes(data, encoding));

  class Buffer extends Uint8Array {
    toString(encoding = "utf8", start = 0, end = this.length) {
      return toText(this.subarray(start, end), encoding);
    }
    toJSON() {
      return { type: "Buffer", data: Array.from(this) };
    }
    compare(/** @type {Uint8Array} */ other) {
      const [ours, theirs] = [toText(this, "hex"), toText(other, "hex")];
      return Number(ours > theirs) - Number(ours < theirs);
    }
    equals(/** @type {Uint8Array} */ other) {
      return this.compare(other) === 0;
    }
    copy(/** @type {Uint8Array} */ target, at = 0, start = 0, end = this.length) {
      const part = this.subarray(start, Math.min(end, start + target.length - at));
      target.set(part, at);
      return part.length;
    }
    write(/** @type {string} */ text, at = 0) {
      return toBuffer(text).copy(this, at);
    }
  }
  Object.assign(Buffer, {
    from: toBuffer,
    alloc: (/** @type {number} */ size, fill = 0) => new Buffer(size).fill(fill),
    byteLength: (/** @type {Data} */ data, encoding = "utf8") => toBytes(data, encoding).length,
    compare: (/** @type {Buffer} */ a, /** @type {Buffer} */ b) => a.compare(b),
    concat: (/** @type {Uint8Array[]} */ parts) => new Buffer(parts.flatMap((part) => Array.from(part))),
    isBuffer: (/** @type {unknown} */ value) => value instanceof Buffer,
  });

  /** @type {(algorithm: string, bytes: number[]) => number[]} */
  const hash = (algorithm, bytes) => host.hash(algorithm, bytes) ?? refuse(`not supported algorithm: "${algorithm}"`);

  function digester(/** @type {(bytes: number[]) => number[]} */ finish) {
    /** @type {number[]} */
    let bytes = [];
    finish(bytes);
    return {
      update(/** @type {Data} */ data, encoding = "utf8") {
        bytes = bytes.concat(toBytes(data, encoding));
        return this;
      },
      digest(/** @type {string | undefined} */ encoding) {
        const sum = finish(bytes);
        return !encoding && host.modern ? new Buffer(sum) : toText(sum, encoding ?? "bytes");
      },
    };
  }

  const crypto = {
    createHash: (/** @type {string} */ algorithm) => digester((bytes) => hash(algorithm, bytes)),
    createHmac(/** @type {string} */ algorithm, /** @type {Data} */ secret) {
      const BLOCK = 64;
      const given = toBytes(secret);
      const key = given.length > BLOCK ? hash(algorithm, given) : given;
      const padded = (/** @type {number} */ mask) => Array.from({ length: BLOCK }, (_, at) => (key[at] ?? 0) ^ mask);
      return digester((bytes) => hash(algorithm, padded(0x5c).concat(hash(algorithm, padded(0x36).concat(bytes)))));
    },
  };

  function unescape(/** @type {string} */ text) {
    return text.replace(/(%[0-9a-f]{2})+/gi, (run) => toText(toBytes(run.replaceAll("%", ""), "hex")));
  }

  /** @type {(text: string, separator?: string, equals?: string, options?: Record<string, any>) => object} */
  function parseQuery(text, separator, equals, options) {
    const decode = options?.decodeURIComponent ?? unescape;
    const pairs = text.split(separator || "&").filter(Boolean);
    /** @type {Record<string, string | string[]>} */
    const fields = {};
    for (const pair of pairs.slice(0, (options?.maxKeys ?? 1000) || undefined)) {
      const [name, ...rest] = pair.replaceAll("+", " ").split(equals || "=");
      const [key, value] = [decode(name), decode(rest.join(equals || "="))];
      fields[key] = Object.hasOwn(fields, key) ? [fields[key], value].flat() : value;
    }
    return fields;
  }

  /** @type {(fields: object, separator?: string, equals?: string, options?: Record<string, any>) => string} */
  function stringifyQuery(fields, separator, equals, options) {
    const encode = options?.encodeURIComponent ?? encodeURIComponent;
    const plain = (/** @type {unknown} */ value) => (typeof value === "object" ? "" : (value ?? ""));
    return Object.entries(fields)
      .flatMap(([key, values]) => [values].flat().map((value) => encode(key) + (equals || "=") + encode(plain(value))))
      .join(separator || "&");
  }

  const querystring = {
    parse: parseQuery,
    decode: parseQuery,
    stringify: stringifyQuery,
    encode: stringifyQuery,
    escape: encodeURIComponent,
    unescape,
  };

  /** @type {object | undefined} */
  let origin;
  const cloudfront = {
    kvs(/** @type {string | undefined} */ id) {
      const { store } = host;
      if (!store || (id && id !== store.id)) throw new Error("KVSNamespaceNotFound: the store is not associated with the function");
      return {
        async get(/** @type {string} */ key, { format = "string" } = {}) {
          const value = store.get(String(key));
          if (value === undefined) throw new Error(`Key ${key} not found`);
          if (format === "json") return parse(value);
          return format === "bytes" ? toBuffer(value) : value;
        },
        exists: async (/** @type {string} */ key) => store.get(String(key)) !== undefined,
        async meta() {
          const { creationDateTime, lastUpdatedDateTime, keyCount } = store;
          return { creationDateTime, lastUpdatedDateTime, keyCount };
        },
      };
    },
    updateRequestOrigin(/** @type {object} */ changes) {
      origin = { ...origin, ...changes };
    },
    selectRequestOriginById(/** @type {string} */ originId) {
      origin = { originId };
    },
  };

  /** @type {Record<string, object>} */
  const modules = { crypto, querystring, ...(host.modern && { cloudfront, buffer: { Buffer } }) };
  globals.require = (/** @type {string} */ name) => {
    if (!Object.hasOwn(modules, name)) throw new Error(`Cannot find module "${name}"`);
    return modules[name];
  };
  globals.console = {
    log: (/** @type {unknown} */ value) =>
      host.log(typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value)),
  };

  const RealDate = Date;
  RealDate.now = () => host.now;
  globals.Date = new Proxy(RealDate, {
    apply: () => new RealDate(host.now).toString(),
    construct: (_, parts) => new RealDate(.../** @type {[number]} */ (parts.length ? parts : [host.now])),
  });

  function Forbidden() {
    refuse("function constructor is disabled");
  }
  Forbidden.prototype = Function.prototype;
  for (const sample of [() => {}, async () => {}]) {
    Object.defineProperty(Object.getPrototypeOf(sample), "constructor", { value: Forbidden });
  }
  globals.Function = Forbidden;

  const absent = `eval Map Set WeakMap WeakSet WeakRef FinalizationRegistry Proxy Reflect BigInt Iterator
    SharedArrayBuffer Atomics queueMicrotask performance atob btoa`;
  for (const name of absent.split(/\s+/)) delete globals[name];

  if (host.modern) {
    globals.Buffer = Buffer;
    globals.atob = (/** @type {string} */ text) => toText(toBytes(text, "base64"), "bytes");
    globals.btoa = (/** @type {string} */ text) => toText(toBytes(text, "bytes"), "base64");
  } else {
    // Runtime 1.0 keeps bytes in strings, a character for each.
    /** @type {(from: string, to: string) => (this: string) => string} */
    const recode = (from, to) =>
      function () {
        return toText(toBytes(this, from), to);
      };
    globals.String.bytesFrom = (/** @type {Data} */ data, encoding = "bytes") => toText(toBytes(data, encoding), "bytes");
    Object.defineProperties(String.prototype, {
      toBytes: { value: recode("bytes", "bytes") },
      fromBytes: { value: recode("bytes", "bytes") },
      toUTF8: { value: recode("utf8", "bytes") },
      fromUTF8: { value: recode("bytes", "utf8") },
      toString: {
        value(/** @type {string | undefined} */ encoding) {
          const text = String.prototype.valueOf.call(this);
          return encoding ? toText(toBytes(text, "bytes"), encoding) : text;
        },
      },
    });
  }

  return async (/** @type {(event: object) => unknown} */ handler, /** @type {string} */ event) => {
    const value = await handler(parse(event));
    return stringify({ value, origin });
  };
});
