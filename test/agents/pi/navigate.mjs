// Pi's RPC mode has no `/tree`. This extension's `/go <text>` goes to the newest message that holds the text, as that does.
// After `/veto on` it cancels each navigation, as any extension may.
export default function navigate(pi) {
  let vetoes = false;
  pi.on("session_before_tree", () => ({ cancel: vetoes }));
  pi.registerCommand("veto", {
    async handler(state) {
      vetoes = state === "on";
    },
  });
  pi.registerCommand("go", {
    async handler(text, ctx) {
      const entries = ctx.sessionManager.getEntries();
      const { id } = entries.findLast(({ message }) => JSON.stringify(message ?? "").includes(text));
      const { cancelled } = await ctx.navigateTree(id);
      ctx.ui.notify(cancelled ? "Cancelled" : "Navigated");
    },
  });
}
