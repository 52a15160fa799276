import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Makes a self-signed certificate for 127.0.0.1 with openssl, and returns the paths of its two files. */
export function makeCertificate(folder: string, name: string): { cert: string; key: string } {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const options = '-x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1'.split(' ');
  const names = [
    '-subj',
    `/CN=${name}`,
    '-addext',
    `subjectAltName=IP:127.0.0.1,URI:urn:other,URI:urn:${name}`,
  ];
  execFileSync('openssl', ['req', ...options, ...names, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}
