// Sets MathJax up as JupyterLab does. maths.py runs this in QuickJS, after libraries.min.js.
const { FindTeX, MathJaxMhchemFontExtension, MathJaxTexFont, SVG, TeX, mathjax } = libraries;

globalThis.navigator = {}; // which removeMath looks at

// JupyterLab's packages, but for those that need a browser or that hide errors.
const PACKAGES = `base action ams amscd bbox boldsymbol braket cancel cases centernot color colortbl
configmacros empheq enclose extpfeil gensymb mathtools mhchem newcommand noundefined textcomp
textmacros unicode upgreek verb`.split(/\s+/);

// A picture would cut off what these put outside their box, so here they take up room.
const MACROS = { require: ["", 1], smash: ["{#2}", 2, ""] };
for (const side of "lrc") {
  MACROS[`${side}lap`] = ["\\hbox{#1}", 1];
  MACROS[`math${side}lap`] = ["{#1}", 1];
}

const EX = 8; // pixels, as in our pages' text
const X_HEIGHT = 442; // the same in MathJax's units
const MARGIN = 3; // pixels, since letters can overhang their box
// What a page with MathJax has in its style sheet.
const STYLE = `<style>svg>svg,[data-table],[data-labels]{overflow:visible}text{white-space:pre}
[data-line],[data-frame]{stroke-width:70px;fill:none}.mjx-dashed{stroke-dasharray:140}
.mjx-dotted{stroke-linecap:round;stroke-dasharray:0,140}</style>`;

const adaptor = libraries.liteAdaptor();
libraries.RegisterHTMLHandler(adaptor);
MathJaxTexFont.addExtension(MathJaxMhchemFontExtension);
const output = new SVG({ fontData: MathJaxTexFont, fontCache: "local", localID: "g", linebreaks: { inline: false } });
const finder = new FindTeX({ inlineMath: [["$", "$"], ["\\(", "\\)"]], processEscapes: true });
let page;

// Forgets every macro, so that none passes from one student to the next.
function startAfresh(hasPhysics) {
  const packages = hasPhysics ? [...PACKAGES, "physics"] : PACKAGES;
  const formatError = (_, error) => { throw error; };
  page = mathjax.document("", { InputJax: new TeX({ packages, macros: MACROS, formatError, ignoreDuplicateLabels: true }), OutputJax: output });
}

// Gives a picture that stands on its own, with its size and its depth below the line in pixels.
function toSvg(tex, display) {
  const container = page.convert(tex, { display, em: 16, ex: EX, containerWidth: 1 });
  const [svg] = adaptor.tags(container, "svg");
  // One with a tag or a line break would fill the page's width.
  const box = adaptor.getAttribute(svg, "viewBox") ?? adaptor.getAttribute(svg, "data-mjx-viewBox");
  const [width, height] = box.split(" ").slice(2).map((size) => (size * EX) / X_HEIGHT);
  const depth = MARGIN - EX * parseFloat(adaptor.getStyle(svg, "vertical-align") || 0);
  adaptor.setAttributes(svg, { x: MARGIN, y: MARGIN, width, height });
  const size = { width: Math.ceil(width + 2 * MARGIN), height: Math.ceil(height + 2 * MARGIN) };
  const inner = adaptor.serializeXML(svg).replace(/ data-latex(-item)?="[^"]*"/g, "");
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="${size.width}" height="${size.height}">`;
  return { ...size, depth: depth + size.height - height - 2 * MARGIN, svg: `${frame}${STYLE}${inner}</svg>` };
}

// Splits a text into its pieces. One that is maths comes as [source, tex, display].
function pieces(text) {
  const found = [];
  let end = 0;
  for (const { start, end: stop, math, display } of finder.findMath([text])) {
    const isEscape = display === null; // as in \$
    found.push(text.slice(end, start.n), isEscape ? math : [text.slice(start.n, stop.n), math, display]);
    end = stop.n;
  }
  return [...found, text.slice(end)];
}

const FUNCTIONS = { startAfresh, toSvg, pieces, removeMath: libraries.removeMath, replaceMath: libraries.replaceMath };

function call(request) {
  const [name, ...values] = JSON.parse(request);
  return JSON.stringify(FUNCTIONS[name](...values) ?? null);
}
