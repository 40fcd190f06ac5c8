// Usage: node perfetto_query.js ENGINE_DIRECTORY TRACE SQL...
// Loads a trace into Perfetto's trace processor, as built for its web viewer, and prints the rows of
// each query. A query gives one column of text.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [engine, trace, ...queries] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

function varint(value) {
    const bytes = [];
    for (; value >= 128; value = Math.floor(value / 128)) bytes.push(value % 128 + 128);
    return Buffer.from([...bytes, value]);
}
const number = (field, value) => Buffer.concat([varint(field * 8), varint(value)]);
const nested = (field, bytes) => Buffer.concat([varint(field * 8 + 2), varint(bytes.length), bytes]);

// The values of one field; replies hold only varints and lengths.
function values(bytes, wanted) {
    const found = [];
    let at = 0;
    const next = () => {
        let value = 0;
        for (let scale = 1; ; scale *= 128) {
            value += bytes[at] % 128 * scale;
            if (bytes[at++] < 128) return value;
        }
    };
    while (at < bytes.length) {
        const tag = next(), value = next();
        const content = tag % 8 === 2 ? bytes.subarray(at, at += value) : value;
        if (tag >> 3 === wanted) found.push(content);
    }
    return found;
}
const at = (bytes, ...fields) =>
    fields.reduce((messages, field) => messages.flatMap(message => values(message, field)), [bytes]);

// The engine expects to be a web worker.
const wasm = fs.readFileSync(path.join(engine, 'trace_processor.wasm'));
const quiet = () => {};
const worker = {
    location: {href: ''}, importScripts: quiet, performance, setTimeout, TextDecoder, Uint8Array,
    crypto: require('crypto').webcrypto, console: {log: quiet, warn: quiet, error: quiet},
    XMLHttpRequest: class { response = wasm; open() {} send() {} },
};
worker.self = worker;
vm.runInNewContext(fs.readFileSync(path.join(engine, 'engine_bundle.js'), 'utf8'), worker);

let replies = [], sequence = 0;
const port = {postMessage: bytes => replies.push(Buffer.from(bytes))};
worker.onmessage({data: port});

function call(method, ...args) {
    replies = [];
    const request = Buffer.concat([number(1, sequence++), number(2, method), ...args]);
    port.onmessage({data: nested(1, request)});
    const reply = Buffer.concat(replies);
    const errors = [...at(reply, 1, 5), ...at(reply, 1, 201, 2), ...at(reply, 1, 203, 2)].join('');
    if (errors) throw new Error(errors);
    return reply;
}

// Once the event loop is empty, the engine has finished loading.
process.once('beforeExit', () => {
    call(APPEND, nested(101, fs.readFileSync(trace)));
    call(FINALIZE);
    for (const sql of queries) {
        const reply = call(QUERY, nested(103, nested(1, Buffer.from(sql))));
        process.stdout.write(at(reply, 1, 203, 3, 5).join('').replaceAll('\0', '\n'));
    }
});
