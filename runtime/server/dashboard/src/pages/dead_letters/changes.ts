import { api, changeAll, type Outcomes, post, readPages, request } from "../../api/client";
import type { DeadLetter, DeadLetterGroup, Page, Receipt } from "../../api/types";

export const filterOf = ({ saga, type, error }: DeadLetterGroup) => ({ saga, type, code: error.code });

export const replay = ({ id }: DeadLetter, reason: string, data?: unknown) =>
  post<Receipt>(api(["dead-letters", id, "replay"]), { reason, data });

export const discard = ({ id }: DeadLetter, reason: string) =>
  request(api(["dead-letters", id], { reason }), { method: "DELETE" });

/** A filter cannot say "no saga" or "no type", so it may bring in letters of other groups. */
export async function lettersOf(group: DeadLetterGroup, pages: number): Promise<Page<DeadLetter>> {
  const { items, next } = await readPages<DeadLetter>(api(["dead-letters"], { ...filterOf(group), limit: 25 }), pages);
  return {
    items: items.filter(({ saga, message }) => saga === group.saga && (message.type ?? null) === group.type),
    next,
  };
}

export async function changeGroup(
  group: DeadLetterGroup,
  change: "replay" | "discard",
  reason: string,
): Promise<Outcomes> {
  if (group.saga && group.type) return changeAll(api([`dead-letter-${change}s`], filterOf(group)), reason);
  const { items } = await lettersOf(group, Infinity);
  const refusals: string[] = [];
  for (const letter of items) {
    await { replay, discard }[change](letter, reason).catch((error: Error) => refusals.push(error.message));
  }
  return { tried: items.length, refusals };
}
