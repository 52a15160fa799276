import { execSync } from 'node:child_process';

/** Some tests run the command and the package as users get them. */
export default function build() {
  execSync('npm run --silent build', { stdio: 'inherit' });
}
