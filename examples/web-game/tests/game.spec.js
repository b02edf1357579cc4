import { expect, test } from "@gdextest/web/test";

test("a moving crate is dragged into the basket", async ({ game, page }) => {
  await game.click("start_button", { confirm: "round_started" });
  await expect(page).not.toShowGodotElement("start_button");

  await game.drag("crate", {
    toKey: "basket",
    confirm: { eventName: "crate_dropped", filters: { in_basket: true } },
    retries: 3,
  });

  await expect(page).toHaveGodotState("round", { crates: 1 });
});

test("the chest opens at the third knock", async ({ game, page }) => {
  await game.click("start_button", { confirm: "round_started" });

  const confirm = { eventName: "chest_opened", timeoutMs: 1000 };
  const { event } = await game.click("chest", { confirm, retries: 4 });

  expect(event?.data).toEqual({ knocks: 3 });
  await expect(page).toHaveGodotState("round", { chest_open: true });
});
