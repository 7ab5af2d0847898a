// Packs files as a zip, without compression.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});
const [VERSION, UTF8_NAMES, STORED, FIRST_DAY] = [20, 0x800, 0, 0x21];

export async function zipOf(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.name);
    const facts = [
      u16(VERSION, UTF8_NAMES, STORED, 0, FIRST_DAY),
      u32(await crcOf(file), file.size, file.size),
      u16(name.length, 0),
    ];
    const entry = [u32(0x04034b50), ...facts, name];
    entries.push(...entry, file);
    directory.push(u32(0x02014b50), u16(VERSION), ...facts, u16(0, 0, 0), u32(0, offset), name);
    offset += sizeOf(entry) + file.size;
  }
  const listed = Math.min(files.length, 0xffff);
  const end = [u32(0x06054b50), u16(0, 0, listed, listed), u32(sizeOf(directory), offset), u16(0)];
  return new File([...entries, ...directory, ...end], "files.zip");
}

const u16 = (...numbers) => Uint16Array.from(numbers);

const u32 = (...numbers) => Uint32Array.from(numbers);

const sizeOf = (parts) => parts.reduce((size, part) => size + part.byteLength, 0);

async function crcOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let crc = ~0;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}
