// Loaded ahead of every node program of a test command. It takes the place of tsc, and builds incrementally.
//
// A workspace keeps no output between candidates, so the last good build is kept in EVO_TSC_CACHE. It is used
// only for a build of the same files that also succeeds. Any other starts from nothing.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { createRequire, wrap } = require("node:module");
const path = require("node:path");
const { Script } = require("node:vm");

const UNDERSTOOD = /^( *((-p|--project|--outDir) \S+|--noEmit|--pretty( false)?))*$/;

const hash = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** The compiler. Loading it is much of a small project's build, so V8's code for it is kept. */
function load(home, codeFile) {
  const file = require.resolve(home);
  const cachedData = attempt(() => fs.readFileSync(codeFile));
  const script = new Script(wrap(fs.readFileSync(file, "utf8")), { filename: file, cachedData });
  process.on("exit", () => {
    if (cachedData) return;
    fs.writeFileSync(`${codeFile}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${codeFile}.${process.pid}`, codeFile);
  });
  const loaded = { exports: {} };
  script.runInThisContext()(loaded.exports, createRequire(file), loaded, file, path.dirname(file));
  return loaded.exports;
}

/** What tsc makes of `args`, given an earlier build's `info`. It prints and writes nothing. */
function build(ts, args, infoFile, info) {
  const made = { printed: "", outputs: {} };
  const system = {
    ...ts.sys,
    write: (text) => (made.printed += text),
    exit: (status) => (made.status = status),
    readFile: (file, encoding) => (file === infoFile ? info : ts.sys.readFile(file, encoding)),
    writeFile(file, text, withMark) {
      if (file === infoFile) made.info = text;
      else made.outputs[file] = (withMark ? "\ufeff" : "") + text;
    },
  };
  const noteShape = (builder) => (made.shape = shape(ts, builder));
  ts.executeCommandLine(system, noteShape, [...args, "--incremental", "--tsBuildInfoFile", infoFile]);
  return made;
}

/** All that bears on files beyond their imports: the options, which files there are, and global declarations. */
function shape(ts, builder) {
  const isGlobal = (file) => !ts.isExternalModule(file) || /\bdeclare\s+(global|module)\b/.test(file.text);
  const files = builder.getSourceFiles().map((file) => [file.fileName, isGlobal(file) && file.version]);
  return hash([builder.getCompilerOptions(), files]);
}

/** tsc spares the importers of a file that declares the same as before, which can leave them out of date. */
function distrusted(info) {
  const parsed = JSON.parse(info);
  const state = parsed.program ?? parsed;
  const whole = (file) => (typeof file === "string" ? { version: file } : file);
  state.fileInfos = state.fileInfos.map((file) => ({ ...whole(file), signature: "unknown" }));
  return JSON.stringify(parsed);
}

function compile(ts, args, cache) {
  const infoFile = `${cache}.tsbuildinfo`;
  const last = attempt(() => JSON.parse(fs.readFileSync(cache, "utf8")));
  let made = last && attempt(() => build(ts, args, infoFile, distrusted(last.info)));
  if (made?.status === 0 && made.shape === last.shape) {
    made = { ...last, ...made, outputs: { ...last.outputs, ...made.outputs } };
  } else {
    made = build(ts, args, infoFile, undefined);
  }
  if (!made.shape) return; // It has built nothing, and the real tsc will say why.
  if (made.status === 0) ts.sys.writeFile(cache, JSON.stringify(made));
  for (const [file, text] of Object.entries(made.outputs)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  ts.sys.setBlocking?.();
  ts.sys.write(made.printed);
  process.exit(made.status);
}

const [program, ...args] = process.argv.slice(1);
const home = attempt(() => fs.realpathSync(program).match(/^(.*\/typescript)\/bin\/tsc$/)[1]);
if (home && UNDERSTOOD.test(args.join(" ")) && require(`${home}/package.json`).version.startsWith("5.")) {
  const kept = process.env.EVO_TSC_CACHE;
  fs.mkdirSync(kept, { recursive: true });
  compile(load(home, `${kept}/${hash(home)}.code`), args, `${kept}/${hash([process.cwd(), home, args])}.json`);
}
