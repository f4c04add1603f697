// Usage: node browser_test.mjs SKALD
import { test } from "node:test";
import "./sagas.mjs";
import "./repairs.mjs";
import "./choreographies.mjs";
import "./shell.mjs";
import { closeBrowser } from "./support.mjs";

test("the browser closes", closeBrowser);
