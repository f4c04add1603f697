import { useState } from "preact/hooks";
import { api, keepToken, request } from "../api/client";
import { Field } from "../components/fields";
import { Notice } from "../components/frames";
import { Prose } from "../components/labels";
import { Brand } from "./sidebar";

export function SignIn() {
  const [error, setError] = useState<Error>();
  const signIn = async (fields: FormData) => {
    const bearer = String(fields.get("token")).trim();
    if (!/^[!-~]+$/.test(bearer)) throw new Error("A token has no spaces or accented letters. Copy it again.");
    await request(api(["definitions"]), { bearer }); // any token may ask who it is, but the pages need one that reads
    keepToken(bearer, fields.has("remember"));
  };
  return (
    <main class="gate">
      <Brand />
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(new FormData(event.currentTarget)).catch(setError);
        }}
      >
        <h1>Sign in</h1>
        <Field name="Access token">
          <input name="token" type="password" required autofocus autocomplete="current-password" />
        </Field>
        <label class="row">
          <input name="remember" type="checkbox" />
          Stay signed in on this device
        </label>
        {error && (
          <Notice tone="bad">
            <Prose text={error.message} />
          </Notice>
        )}
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <p class="muted">
        Make a token with <code>skald token NAME --role read</code>
      </p>
    </main>
  );
}
