// The private network's name server.
import dgram from 'node:dgram';
import ipaddr from 'ipaddr.js';

const HEADER_BYTES = 12;
const RECORD_TYPE = { ipv4: 1, ipv6: 28 };
const TTL_SECONDS = 5;
const AUTHORITATIVE_ANSWER = 0x85;
const FOUND = 0x80;
const NO_SUCH_NAME = 0x83;

const addresses = new Map<string, string>();

export function addName(name: string, address: string): void {
  addresses.set(name, address);
}

function questionOf(query: Buffer): { name: string; type: number; bytes: Buffer } {
  const labels: string[] = [];
  let at = HEADER_BYTES;
  for (let length = query.readUInt8(at++); length > 0; length = query.readUInt8(at++)) {
    labels.push(query.toString('latin1', at, at + length));
    at += length;
  }
  const name = labels.join('.').toLowerCase();
  return { name, type: query.readUInt16BE(at), bytes: query.subarray(HEADER_BYTES, at + 4) };
}

function recordOf(address: string, type: number): number[] {
  const parsed = ipaddr.parse(address);
  if (RECORD_TYPE[parsed.kind()] !== type) return [];
  const data = parsed.toByteArray();
  const nameOfTheQuestion = [0xc0, HEADER_BYTES];
  const internetClass = [0, 1];
  return [...nameOfTheQuestion, 0, type, ...internetClass, 0, 0, 0, TTL_SECONDS, 0, data.length, ...data];
}

function answerTo(query: Buffer): Buffer {
  const question = questionOf(query);
  const address = addresses.get(question.name);
  const record = address ? recordOf(address, question.type) : [];
  const id = query.subarray(0, 2);
  const flags = [AUTHORITATIVE_ANSWER, address ? FOUND : NO_SUCH_NAME];
  const sectionSizes = [0, 1, 0, record.length > 0 ? 1 : 0, 0, 0, 0, 0];
  return Buffer.from([...id, ...flags, ...sectionSizes, ...question.bytes, ...record]);
}

export function startDns(address = '127.0.0.1'): void {
  const socket = dgram.createSocket('udp4');
  socket.on('message', (query, from) => socket.send(answerTo(query), from.port, from.address));
  socket.bind(53, address);
}
