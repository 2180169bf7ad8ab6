// @ts-check
// Loads a Node.js handler and calls it for each line of input. process.rs describes the exchange.
'use strict';

const { Console } = require('node:console');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { pathToFileURL } = require('node:url');
const { format } = require('node:util');

/** @typedef {(event: unknown, context: object, callback: Callback) => any} Handler */
/** @typedef {(error?: unknown, result?: unknown) => void} Callback */

const token = process.argv[2];
const write = process.stdout.write.bind(process.stdout);
// One stream keeps a call's log in order, and ahead of its answer.
globalThis.console = new Console(process.stdout, process.stdout);
for (const name of /** @type {const} */ (['trace', 'debug', 'log', 'info', 'warn', 'error'])) {
  const level = name === 'log' ? 'INFO' : name.toUpperCase();
  console[name] = (...parts) => write(`\n${token}!${JSON.stringify([level, format(...parts)])}\n`);
}

/** @param {object} message */
function answer(message) {
  write(`\n${token}${JSON.stringify({ ...message, memory: process.resourceUsage().maxRSS * 1024 })}\n`);
}

/** @param {unknown} error */
function describe(error) {
  if (error instanceof Error) {
    return { errorType: error.name, errorMessage: error.message, trace: (error.stack ?? '').split('\n') };
  }
  return { errorType: typeof error, errorMessage: String(error), trace: [] };
}

/**
 * @param {string} name
 * @param {string} message
 */
function runtimeError(name, message) {
  return Object.assign(new Error(message), { name: `Runtime.${name}` });
}

/** @returns {Promise<Handler>} */
async function load() {
  const setting = process.env._HANDLER ?? '';
  const [stem, ...names] = path.basename(setting).split('.');
  const base = path.resolve(path.dirname(setting), stem);
  const file = ['.js', '.mjs', '.cjs'].map((ending) => base + ending).find((it) => fs.existsSync(it));
  if (!file) throw runtimeError('ImportModuleError', `Error: Cannot find module '${stem}'`);
  const loaded = await import(pathToFileURL(file).href);
  /** @param {any} exported */
  const pick = (exported) => names.reduce((object, name) => object?.[name], exported);
  const handler = pick(loaded) ?? pick(loaded.default);
  if (typeof handler !== 'function') throw runtimeError('HandlerNotFound', `${setting} is undefined or not exported`);
  return handler;
}

/**
 * @param {Handler} handler
 * @param {{event: unknown, context: {timeoutSeconds: number, traceId: string}}} call
 */
function invoke(handler, { event, context: { timeoutSeconds, traceId, ...given } }) {
  process.env._X_AMZN_TRACE_ID = traceId;
  const deadline = Date.now() + timeoutSeconds * 1000;
  return new Promise((resolve, reject) => {
    /** @type {Callback} */
    const done = (error, result) => (error ? reject(error) : resolve(result));
    const context = {
      ...given,
      functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
      functionVersion: process.env.AWS_LAMBDA_FUNCTION_VERSION,
      memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
      logGroupName: process.env.AWS_LAMBDA_LOG_GROUP_NAME,
      logStreamName: process.env.AWS_LAMBDA_LOG_STREAM_NAME,
      callbackWaitsForEmptyEventLoop: true,
      getRemainingTimeInMillis: () => deadline - Date.now(),
      done,
      succeed: resolve,
      fail: reject,
    };
    // A handler that runs out of work without answering has answered null.
    process.removeAllListeners('beforeExit').once('beforeExit', () => resolve(null));
    const returned = handler(event, context, done);
    if (typeof returned?.then === 'function') returned.then(resolve, reject);
  });
}

/** @param {Handler} handler */
async function serve(handler) {
  answer({});
  for await (const line of readline.createInterface({ input: process.stdin })) {
    process.stdin.unref();
    try {
      answer({ result: await invoke(handler, JSON.parse(line)) });
    } catch (error) {
      answer({ error: describe(error) });
    }
    process.stdin.ref();
  }
  process.exit();
}

load().then(serve, (error) => answer({ error: describe(error) }));
