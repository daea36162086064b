"""The one task that the queue library knows."""

from django_tasks import task

from annotator.models import Job


@task()
def perform_job(job_id: int) -> None:
    for job in Job.objects.filter(pk=job_id):
        job.perform()
