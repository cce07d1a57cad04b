// A request to the portal may have a few megabytes. This sends a larger file in
// pieces, and then sends the form with their hashes in place of the file.
const form = document.querySelector('#upload form');
const progress = form.querySelector('output');
const pieceBytes = Number(form.dataset.pieceBytes);
let sending = false, hashes = [];

form.addEventListener('submit', async event => {
  const file = form.elements.file.files[0];
  if (file.size <= pieceBytes) return;
  event.preventDefault();
  if (sending) return;
  const count = Math.ceil(file.size / pieceBytes);
  if (count > Number(form.dataset.maxPieces)) {
    progress.textContent = form.dataset.tooLarge;
    return;
  }
  sending = true;
  try {
    for (hashes = []; hashes.length < count;) {
      progress.textContent = `Sent ${Math.floor(100 * hashes.length / count)}%`;
      hashes.push(await send(file, hashes.length));
    }
    progress.textContent = 'Checking the file';
    form.addEventListener('formdata', ({formData}) => {
      formData.delete('file');
      formData.set('name', file.name);
      formData.set('pieces', hashes.join(' '));
    }, {once: true});
    form.submit();
  } catch {
    progress.textContent = 'The file did not arrive. Load this page again, and send the file once more.';
    sending = false;
  }
});

// send tries a piece a few times, because the portal is throttled and networks fail.
async function send(file, number) {
  const body = file.slice(number * pieceBytes, (number + 1) * pieceBytes, 'application/octet-stream');
  for (let wait = 1000; ; wait *= 2) {
    const answer = await fetch(`/pieces/${number}`, {method: 'PUT', body}).catch(() => null);
    if (answer?.ok) return answer.text();
    if (wait > 8000) throw new Error('refused');
    await new Promise(resolve => setTimeout(resolve, wait));
  }
}

// Back may bring the page out of the browser's memory, with the files and the slots as they were.
addEventListener('pageshow', event => event.persisted && location.replace(form.action));

// While a file waits for its result, load the page again, unless the team turns to the form.
if (form.dataset.waiting) {
  const timer = setTimeout(() => location.replace(form.action), 2000);
  for (const type of ['focusin', 'pointerdown', 'change']) form.addEventListener(type, () => clearTimeout(timer));
}
