// Swagger UI, started from a file since the site allows no inline script.
const routes = document.getElementById("routes");

const dark = matchMedia("(prefers-color-scheme: dark)");
const followScheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", followScheme);
followScheme();

const nothing = () => null;
const plain = ({ React }) => ({
  components: {
    // The page has its own heading, and its requests go out under the reader's session.
    InfoContainer: nothing,
    authorizeOperationBtn: nothing,
    AuthorizeBtnContainer: nothing,
    // Swagger's is a link inside a button, which a screen reader can't tell apart.
    DeepLink: ({ text }) => React.createElement("span", null, text),
    // Its folds in a schema have buttons with no name. Ours are small enough to show whole.
    ModelCollapse: ({ title, children }) => React.createElement("span", null, title, " ", children),
  },
});

window.SwaggerUIBundle({
  domNode: routes,
  url: routes.dataset.schema,
  plugins: [plain],
  validatorUrl: null,
  syntaxHighlight: false,
  defaultModelsExpandDepth: -1,
  requestInterceptor(request) {
    if (!["GET", undefined].includes(request.method)) request.headers["X-CSRFToken"] = routes.dataset.csrf;
    return request;
  },
});
